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
