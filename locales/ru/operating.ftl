## Резервные копии, обновления и другие дела того, кто держит хаб.

cli-backup = Сохранить базу и файлы в один ZIP, в том числе при работающем хабе
cli-restore = Заменить данные хаба резервной копией, в SQLite или PostgreSQL
cli-score = Оценить модель на повседневных просьбах
cli-completions = Вывести автодополнение для оболочки

database-newer = С этой базой работала более новая версия Adjutant, поэтому она не тронута. Обновитесь или восстановите старую копию в новую базу.
telegram-webhook-no-address = Для режима вебхука нужен адрес с HTTPS. Задайте ADJUTANT_PUBLIC_URL, ADJUTANT_DOMAIN или ADJUTANT_TUNNEL либо уберите ADJUTANT_TELEGRAM_MODE.
telegram-webhook-failing = Telegram не может достучаться до { $url } ({ $cause }). Нужен открытый HTTPS на порту 443, 80, 88 или 8443.

backup-made = Сохранено в { $path }. Строк: { $rows }. Файлов: { $files }. В копии есть секреты хаба, никому её не передавайте.
backup-nothing = Сохранять пока нечего. Проверьте ADJUTANT_HOME и DATABASE_URL.
backup-in-the-way = { $path } уже существует, и это не резервная копия. Выберите другое имя.
backup-inside = { $path } лежит в папке, которая сама входит в копию. Выберите другое место.
backup-left-out = Пропущено { $path }: { $cause }.
backup-failed = Не удалось сохранить { $path }: { $cause }. Проверьте папку, права на неё и свободное место.
backup-daily-failed = 💾 Ежедневная резервная копия не создана. { $cause } Буду пробовать каждый час; другую папку можно задать в ADJUTANT_BACKUPS.
backup-no-room = Для { $path } нужно { $needed } МБ свободного места. Освободите его.
backup-newer = Эту копию сделала более новая версия Adjutant. Обновитесь и повторите.
restore-running = С этой базой работает хаб. Остановите его и повторите.
restore-failed = Из { $path } ничего не восстановлено: { $cause }. Проверьте, что это целый файл от «adjutant backup» и что есть свободное место.
restore-done = Восстановлено из { $path }. Строк: { $rows }. Запустите хаб: «adjutant serve».
restore-kept = Прежние данные лежат в { $path }. Удалите их, когда убедитесь, что всё в порядке.

score-miss = ✗ { $request }
    {"  "}ожидалось: { $expected }
    {"  "}получено: { $got }
score-total = { $model }: верно { $right } из { $total }. Английский: { $english }. Русский: { $russian }.

sandbox-apparmor = Песочница не запускается ({ $cause }), поэтому каждая команда ждёт одобрения. В Ubuntu 24.04 ей мешает AppArmor. Выполните «sudo apt install apparmor-profiles && sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && sudo systemctl reload apparmor» и перезапустите хаб.
sandbox-old = Этот bubblewrap слишком стар ({ $cause }), поэтому каждая команда ждёт одобрения. Установите версию 0.5 или новее и перезапустите хаб.
reach-funnel-denied = Tailscale не разрешает хабу открыть Funnel. Один раз выполните «sudo tailscale set --operator={ $user }».

search-blocked = Поиск ничего не нашёл, а часть поисковиков SearXNG не ответила ({ $engines }). Повторите позже или включите в SearXNG другие.
search-limiter = Ограничитель SearXNG отклонил запрос. Добавьте адрес хаба в pass_ip в его limiter.toml.
search-quota = Квота поиска Brave исчерпана. Дождитесь её обновления или повысьте тариф.
search-busy = Brave получает слишком много запросов сразу. Повторите чуть позже.
search-down = Служба поиска не работает ({ $status }). Повторите позже.

## Moving in from OpenClaw

cli-import = Переехать из другой программы
cli-import-openclaw = Показать, что будет взято из папки OpenClaw: память, характер, навыки, MCP-серверы, модель и расписания
cli-import-apply = Перенести
openclaw-no-folder = В { $path } нет openclaw.json. Укажите папку самого OpenClaw, обычно это ~/.openclaw.
openclaw-include = Настройки OpenClaw включают { $path }, а этого файла нет или он включает сам себя. Исправьте и повторите.
openclaw-taken = { $is_applied ->
    [yes] Перенесено:
   *[no] Будет перенесено:
}
openclaw-present = Уже есть:
openclaw-left = Оставлено:
openclaw-row = {"  "}{ $thing }
openclaw-explained = { $thing } — { $why }
openclaw-nothing-new = Ничего нового для переноса нет.
openclaw-blank = в нём только текст шаблона.
openclaw-next = { $is_applied ->
    [yes] Запустите или перезапустите хаб. Расписания на паузе: остановите OpenClaw и включите их в /schedule.
   *[no] Ничего не изменено. Чтобы перенести, добавьте --apply.
}
openclaw-thing = { $thing ->
    [persona] характер из SOUL.md
    [name] имя { $name }
    [facts] факты для /memory: { $name }
    [notes] ежедневные заметки, как страницы в /kb: { $name }
    [schedule] расписание «{ $name }»
    [skill] навык { $name }
    [model] модель { $name }
    [fallback] запасная модель { $name }
    [server] MCP-сервер { $name }
    [key] ключи, записанные в { $name }
    [agent] агент { $name }
    [channel] канал { $name }
    [settings] раздел настроек «{ $name }»
    [workspace] рабочая папка { $name }
    [file] { $name } в рабочей папке
   *[conversations] прошлые разговоры
}
openclaw-no-workspace = её нет, а с ней памяти и характера. Скопируйте её в папку OpenClaw и повторите.
openclaw-stays = они остаются в папке OpenClaw.
openclaw-its-own = это нужно только самому OpenClaw.
openclaw-has-own = в хабе уже задано другое, оно сохранено.
openclaw-turned-off = там он выключен.
openclaw-cut = поместилось только начало, символов: { $limit }. Изменить его можно в /agents.
openclaw-key-in-text = ключи модели не показываются. Сохраните каждый командой «adjutant secret set ИМЯ».
openclaw-skill-keys = ему нужны { $names }. Сохраните каждый командой «adjutant secret set ИМЯ».
openclaw-other-agent = переносится только основной агент. Другого создайте через /agents.
openclaw-other-file = это не память и не навык. Сохранить как страницу можно командой «adjutant kb import».
openclaw-channel = { $is_telegram ->
    [yes] один бот не может работать в двух программах. Остановите OpenClaw и укажите токен в «adjutant setup».
   *[no] хаб работает только через Telegram.
}
openclaw-job-command = оно запускает команду или скрипт. Попросите об этом в чате или добавьте в cron через «adjutant run».
openclaw-job-timing = такого расписания у хаба нет. Попросите о нём в чате заново.
openclaw-job-zone = { $when }, по вашему поясу, { $own }. Раньше был { $other }: измените время или отправьте /settings timezone { $other }.
openclaw-one-fallback = у хаба одна запасная модель, и только вместе с основной.
openclaw-provider = хаб не знает этого провайдера. Выберите модель в «adjutant setup».
openclaw-no-key = API-ключа там нет, а вход по подписке не переносится. Запустите «adjutant setup».
openclaw-without = без { $names }: у хаба такого нет.
openclaw-sse = он работает по старому протоколу SSE. Если есть новый адрес, отправьте /connect mcp с ним.
openclaw-sign-in = нужен вход. Отправьте /connect mcp с его адресом.
