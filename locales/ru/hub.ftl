# The same keys and arguments as en.ftl.

as-is = { $text }
numbered = { $number }\. { $text }

## First steps

start =
    Я Адъютант. Пишите мне, а работу я сделаю сам. Попробуйте:
    • Сравни три ноутбука до 100 000 ₽
    • Напомни завтра в 9:30 позвонить в банк
    • По будням в 8:30 присылай погоду в Казани
    Список команд: /help
start-zone =
    { $zone }
    Верно? Если нет, пришлите город, смещение вроде UTC+3 или название вроде Europe/Moscow.
help =
    Пишите как человеку. Всё, что делается в несколько шагов, становится задачей.

    /task *что* — сразу начать задачу
    /tasks — задачи; добавьте слово для поиска или #12, чтобы открыть одну
    /goal *цель* — работать над ней ход за ходом; также «пауза», «дальше», «сброс»

    /remind *когда что* — напоминание
    /schedule *когда что* — поручение по расписанию; без слов — список всего
    /watch *адрес условие* — следить за страницей, ценой или лентой
    /webhook *инструкция* — адрес для вызовов из других программ
    /channels *тема адреса* — собирать новости для сводки

    /connect — подключить почту, календари, серверы MCP и ключи
    /browser *адрес* — войти на сайт; /teach *адрес* — показать, что там делать
    /lists — ваши списки и журналы; чтобы дополнить, просто скажите
    /find *слова* — поиск по нашим разговорам
    /kb — база знаний; добавьте слова, чтобы искать в ней
    /decisions — что ждёт одобрения; /login — войти на веб-страницу
    /policies — что можно без вопроса и лимиты расходов
    /agents — свои агенты и ключи для внешних; /talk — кто отвечает здесь
    /computers — другие компьютеры; /rules — какая работа куда идёт
    /skills — что умеют агенты; /audit — кто что сделал

    /fleet — как дела у всех агентов; оттуда /costs, /runs и остальное
    /incident, /pause, /freeze и /stopall — на случай аварии
    /inbox — что пришло и что было придержано
    /digest — прислать сводку сейчас
    /memory — что я помню; добавьте факт, и я его запомню
    /new — начать разговор заново
    /stop — прервать ответ
    /settings — часовой пояс, язык, тихие часы и уведомления
    /people — пригласить или удалить человека

    Ответьте на строку задачи, чтобы уточнить её, или словом «отмена», чтобы остановить.
menu = { $command ->
    [task] Начать задачу
    [tasks] Список задач
    [remind] Поставить напоминание
    [schedule] Напоминания и расписания
    [watch] Следить за страницей или ценой
    [decisions] Что ждёт одобрения
    [inbox] Входящие
    [new] Начать заново
    [settings] Часовой пояс, язык, уведомления
   *[help] Что я умею
}
command-unknown = Команды /{ $name } нет. Список команд: /help

## Conversation

conversation-new = Начинаем заново. Задачи, напоминания и память остаются.
conversation-stopped = { $stopped ->
    [yes] Остановлено.
   *[no] Сейчас я ничего не пишу. Отменить задачу можно в /tasks.
}
input-failed = У меня что-то сломалось, ничего не изменено. Попробуйте ещё раз.
input-not-text = Это я прочитать не могу. Пришлите текст, голосовое, фото или документ.
input-unreadable = Не удалось прочитать сообщение. Пришлите его ещё раз обычным текстом.
turns-too-many = Меня ждёт слишком много сообщений. Отправьте это и следующие за ним ещё раз, когда я отвечу.
edit-too-late = Это сообщение я уже выполнил, и правка этого не отменит. Пришлите изменение новым сообщением.
edit-not-understood = В правке не видно одного ясного времени, поэтому ничего не изменилось. Исправьте ещё раз и укажите время в будущем.
file-undelivered = Не удалось отправить { $name } ({ $cause }). Попросите его ещё раз — поменьше или по частям.
message-undelivered = Одно из моих сообщений не удалось отправить. Загляните в /inbox и /tasks или спросите ещё раз.
private-only = Это личное. Спросите меня в личном чате.
owners-only = Это может только владелец. Попросите его.
stranger = Это личный помощник. Попросите приглашение у владельца.

## Buttons

button-back = Назад
button-cancel = Отменить
button-cancel-task = Отменить задачу
button-clear-search = Сбросить поиск
button-delete = Удалить
button-done = Готово
button-grant = { $may ->
    [yes] Запретить действия
   *[no] Разрешить действия
}
button-i-meant = Нет, { $when }
button-invite = { $role ->
    [owner] Пригласить владельца
   *[member] Пригласить участника
}
button-manage-schedules = Настроить расписания
button-memory = Память
button-messages = Сообщения
button-open = Открыть
button-parent = Основная задача
button-raise = Поднять до { $runs }
button-remove = Удалить
button-retry = Повторить
button-ring = Всё равно со звуком
button-search = Поиск
button-skip = Пропустить
button-snooze = { $minutes ->
    [60] Через час
    [1440] Через день
   *[other] Через { $minutes } мин
}
button-start-task = { $background ->
    [yes] Начать в фоне
   *[no] Начать
}
button-tool-calls = Вызовы
button-turn-off = Выключить
button-turn-on = Включить
button-undo = Вернуть как было
button-zone-right = Да, верно
button-not-yours = Это чужая кнопка. Отправьте свой запрос.
button-stale = Эта кнопка устарела. Отправьте команду ещё раз.

## People

first-owner = Владелец
people-list = **Люди: { $total }**
people-no-bot = Для приглашений нужен Telegram. Подключите бота командой «adjutant setup».
person-row = { $name } · { $role ->
    [owner] владелец
   *[member] участник
}
person-acts = { $may ->
    [yes] Задачи этого человека могут действовать, например записывать файлы.
   *[no] Задачи этого человека могут только читать.
}
person-invite =
    Перешлите эту ссылку. По ней один человек станет { $role ->
        [owner] владельцем: будет всё видеть и всем управлять.
       *[member] участником.
    } Она действует { $days } дн.
    { $link }
person-confirm = Удалить человека «{ $name }»? Его задачи остановятся, а расписания выключатся. Для подтверждения напишите имя.
person-removed = { $confirmed ->
    [yes] { $name } больше не имеет доступа.
   *[no] Имя не совпало, { $name } остаётся. Попробовать ещё раз можно в /people.
}
person-appointed = Этот владелец указан в ADJUTANT_OWNERS. Сначала уберите его из настройки и перезапустите хаб.
person-gone = Этот человек удалён. Список людей: /people

## Memory

memory-list = { $total ->
    [0] Пока я ничего не помню. Скажите «запомни, что…» или отправьте /memory и факт.
   *[other] **Что я помню: { $total }**
}
memory-receipt = { $kept ->
    [yes] Запомнил
   *[no] Забыл
}: { $text }
memory-corrected =
    Запомнил: { $text }
    Было: { $earlier }
memory-forgotten = Забыл: { $text }{ $count ->
    [0] {""}
    [one] {" "}(и { $count } сообщение об этом)
    [few] {" "}(и { $count } сообщения об этом)
   *[many] {" "}(и { $count } сообщений об этом)
}
memory-restored = Снова помню.
recall-nothing-to-forget = Всех этих слов нет ни в одной записи. Найдите её через /find и назовите так, как там написано.
recall-forget-too-much = Эти слова есть больше чем в { $limit } сообщениях. Назовите точнее.
recall-row = { $kind ->
    [said] 🗣
    [fact] 📌
    [attached] 📎
   *[other] 💬
} { $date }: { $text }
memory-confirm =
    Забыть это?
    { $text }
memory-length = В факте может быть от 1 до { $limit } знаков. Скажите короче.
memory-unknown = Такого факта нет. Список: /memory

## Settings

settings = **Настройки**
settings-unknown = Такой настройки нет. Список: /settings
setting-name = { $name ->
    [timezone] Часовой пояс
    [language] Язык
    [quiet] Тихие часы
    [digest] Время сводок
    [notices] Уведомлений в час
    [volume] Подробность
    [outside] Внешний адрес
    [engine] Задач на движок
   *[tasks] Задач одновременно
}
setting-hint = { $name ->
    [timezone] Пришлите город, смещение вроде UTC+3 или название вроде Europe/Moscow.
    [language] Выберите русский или английский.
    [quiet] Пришлите часы, например 22:00-07:00, или «выкл».
    [digest] Пришлите до шести значений, например 09:00, 19:00.
    [volume] «Спокойно» — только то, о чём вы просили. «Обычно» — ещё и сбои, «подробно» — ещё и смены состояний.
    [outside] Пришлите адрес https://, на который дублировать уведомления, или «выкл».
   *[number] Пришлите число от 1 до { $most }.
}
setting-unreadable = Значение «{ $value }» не подходит. { $hint }
setting-timezone = Часовой пояс: { $zone }, там сейчас { $time }
setting-language = Язык: { language-name }
setting-quiet = Тихие часы: { $hours }
setting-quiet-off = Тихие часы: выключены
setting-tasks = Задач одновременно: { $count }
setting-moved = { $count ->
    [one] { $count } расписание перенесено
    [few] { $count } расписания перенесены
   *[many] { $count } расписаний перенесены
} на то же местное время.
language-name = { $language ->
    [ru] Русский
   *[en] English
}

## Tasks

form-goal = Что нужно сделать?
form-title = Как назвать задачу?
form-how = Агент: { $agent }. Запустить в фоне? Тогда задача работает без присмотра и спрашивает, только если не может продолжать.
form-dropped = Задача не начата.
task-started = { $is_over ->
    [yes] Задача
   *[no] Задача начата
}: { $title }
task-asleep = 💤 продолжит: { $until }
task-replaced = Задачу #{ $id } сменил более поздний запуск. Запустить сейчас можно из /schedule.
folder-changed = 📝 **Изменения в { $path }**: { $files } { $files ->
    [one] файл
    [few] файла
   *[many] файлов
}, +{ $added } −{ $removed }
task-line = { $who } · #{ $id }{ $background ->
    [yes] {" "}· в фоне
   *[no] {""}
} · { $status }
task-state = { $state ->
    [outside] ⏳ ждёт чего-то извне
    [stuck] 🟠 без движения
    [queued] ⏳ в очереди
    [running] ⚙️ в работе
    [answer] ❓ ждёт ответа
    [subtask] ⏳ ждёт подзадачу
    [model] ⏳ ждёт модель
    [paused] ⏸ на паузе
    [decision] 🔐 ждёт одобрения
    [overdue] ⏸ на паузе до решения
    [hold] ⏸ приостановлена
    [cap] ⏸ на паузе из-за лимита расходов
    [computer] ⏳ ждёт компьютер
    [restart] ⏳ продолжит после сбоя
    [done] ✅ завершена
    [cancelled] 🚫 отменена
    [sleep] 💤 ждёт своего времени
   *[failed] ⚠️ не удалась
}
task-activity = { $tool ->
    [web_search] 🔎 Ищу: { $subject }
    [run_command] ⚙️ Выполняю: { $subject }
    [send_file] 📎 Отправляю { $subject }
    [remote] 🔧 Вызываю { $subject }
    [write_file] ✏️ Пишу { $subject }
    [edit_file] ✏️ Правлю { $subject }
    [recall] 🔎 Вспоминаю: { $subject }
    [search_mail] 📧 Ищу в почте: { $subject }
    [send_mail] 📧 Пишу письмо: { $subject }
    [create_event] 📅 Добавляю { $subject }
    [browser] 🌐 Открываю { $subject }
   *[read] 📖 Читаю { $subject }
}
task-done = **Готово: { $title }**
task-failed = **Не удалось: { $title }**
task-asks = **Задача #{ $id } спрашивает** · { $title }
task-reply-to-answer = Ответьте на это сообщение.
task-told = { $told ->
    [answered] Задача #{ $id } получила ответ
    [reopened] Задача #{ $id } продолжена с уточнением
   *[passed] Передано задаче #{ $id }
}: { $text }
task-cancelled = Задача #{ $id } отменена: { $title }
task-row = **#{ $id } { $title }**
task-about = { $status } · { $who } · { $starter ->
    [agent] от помощника ({ $name })
    [task] от задачи ({ $name })
    [trigger] по расписанию ({ $name })
   *[person] автор: { $name }
}{ $background ->
    [yes] {" "}· в фоне
   *[no] {""}
}
task-facts = Начата: { $started } · { $depth ->
    [quick] быстрая
    [deep] глубокая
   *[balanced] обычная
} · { $kind ->
    [code] код
    [analysis] анализ
    [text] текст
    [search] поиск
   *[errand] поручение
}
task-parent = Часть задачи #{ $id } { $title }
task-goal =
    {"**Цель**"}
    { $goal }
task-result = **Результат**
task-question = **Вопрос** (ответьте на это сообщение)
task-reason = **Почему не удалось**
task-log = **Задача #{ $id }, { $calls ->
    [yes] вызовы инструментов
   *[no] сообщения
}: { $total }**
task-log-in = → { $text }
task-log-out = ← { $text }
task-log-call =
    {"**"}{ $tool }** { $arguments }
    ↳ { $result }
task-empty = Скажите, что нужно сделать.
task-over = Задача #{ $id } уже закончилась. Список задач: /tasks
task-still-going = Задача #{ $id } ещё идёт. Дождитесь её или сначала отмените.
task-too-deep = Глубина подзадач — не больше { $limit }. Сделайте эту часть сами.
task-too-many = Незавершённых задач уже { $limit }. Подождите или отмените часть в /tasks.
task-unknown = Задачи #{ $id } нет. Список задач: /tasks
tasks-heading = **Задачи** · { $active } { $active ->
    [one] активная
    [few] активные
   *[many] активных
}
tasks-shown = { $section } · { $filter }: { $total }
tasks-search = Поиск: { $text }
tasks-search-ask = Что искать в названиях и целях?
tasks-section = { $section ->
    [channels] Каналы
    [schedules] Расписания
   *[work] Работа
}
tasks-filter = { $filter ->
    [active] Активные
    [waiting] Ждут
    [done] Готовые
    [failed] Неудачные
   *[all] Все
}
usage = { $calls } { $calls ->
    [one] вызов
    [few] вызова
   *[many] вызовов
} модели · { $tokens } · { $cost }
tokens = { $shown } { $count ->
    [one] токен
    [few] токена
   *[many] токенов
}
tokens-unknown = число токенов неизвестно
cost-partly = не меньше { $cost }
cost-unknown = стоимость неизвестна

## Models

failure-no-model = Модель не подключена. Выполните «adjutant setup» на машине хаба или задайте ADJUTANT_MODEL, затем перезапустите хаб. Напоминания и команды работают и без неё.
failure-steps = Я исчерпал лимит шагов и не закончил. Попросите продолжить или поручите меньше за раз.
failure-repeating = Я повторял один и тот же шаг и поэтому остановился. Попробуйте сказать иначе.
failure-crashing = На этом шаге хаб раз за разом падал, и я его прекратил. Посмотрите журнал хаба и попробуйте снова.
failure-broken = На этом шаге у меня раз за разом что-то ломалось, и я остановился. Попробуйте ещё раз; причина есть в журнале хаба.
job-set-aside = ⚠️ Из-за сбоя у меня не получается { $job ->
    [fire] выполнить «{ $name }» (№{ $id })
    [trigger] проверить «{ $name }» (№{ $id })
    [report] передать результат «{ $name }» (№{ $id })
    [digest] составить сводку
    [plain_digest] отправить сводку
    [notice] отправить уведомление
    [deadline] проследить за записью №{ $id } в очереди
    [proposal] сообщить о предложении №{ $id }
    [connection] выполнить запрос к вашему подключению
    [recheck] проверить ваше подключение
   *[other] выполнить одну из работ ({ $job } { $id })
}. Остальное работает, а это я пробую снова каждые пять минут. Причина есть в журнале хаба.
job-unreadable = { $job ->
    [deadline] ⚠️ Запись №{ $id } в очереди повреждена, и я её снял. Попросите агента спросить заново.
   *[other] ⚠️ Запись «{ $name }» (№{ $id }) повреждена, и я её удалил. Поставьте её заново.
}
failure-silent = Модель ничего не ответила. Попробуйте ещё раз.
failure-too-long = Модель раз за разом упиралась в предел длины, не успев ответить. Попросите меньше за один раз.
answer-cut = ✂️ Здесь ответ оборван пределом длины у модели. Попросите продолжить или спросите меньше за один раз.
answer-unbacked = ⚠️ Сейчас ничего не было поставлено или сохранено. Если это нужно, попросите ещё раз или используйте /remind или /memory.
answer-slow = Модель пока не ответила, я жду. Прервать — /stop.
failure-still = Модель всё ещё недоступна: { $kind ->
    [bad_key] её ключ отклонён
    [quota] кончилась квота или деньги
    [not_found] по её адресу никто не отвечает
    [no_such_model] у провайдера нет такой модели
    [unverified] провайдер требует проверки организации
   *[unsuitable] здесь ею пользоваться нельзя
}. Как это исправить, подскажет «adjutant doctor».
cap-members = все участники
model-fault = { $kind ->
    [unreachable] Нет связи с моделью ({ $detail }). Проверьте сеть, а если сервер ваш — что он запущен по адресу из { $setting }_URL.
    [busy] Модель перегружена, или запросов слишком много ({ $detail }). Попробуйте через несколько минут.
    [broke_off] Модель раз за разом обрывала ответ ({ $detail }). Попробуйте ещё раз.
    [overflow] Это не помещается в контекст модели или в предел тарифа ({ $detail }). Отправьте /new или укажите его настоящий размер в { $setting }_CONTEXT.
    [bad_key] Ключ модели не задан или отклонён. Укажите действующий в { $key } и перезапустите хаб.
    [quota] У модели кончилась квота или деньги ({ $detail }). Пополните счёт у провайдера или смените { $setting }.
    [not_found] По этому адресу нет API моделей ({ $detail }). Проверьте { $setting }_URL.
    [no_such_model] В названии модели в { $setting } опечатка, или её отключили ({ $detail }). Выполните «adjutant setup» и выберите из тех, что есть у провайдера, а для Ollama — «ollama pull».
    [unverified] Провайдер даёт эту модель только проверенным организациям. Пройдите проверку в его настройках или укажите другую модель в { $setting }.
    [blocked] Модель или фильтр провайдера отказались отвечать ({ $detail }). Скажите иначе, а если не поможет, отправьте /new.
    [unsuitable] Этой моделью пользоваться нельзя ({ $detail }). Выберите другую в { $setting } или другого провайдера.
   *[refused] Провайдер не принял запрос ({ $detail }). Отправьте /new; если повторится, выполните «adjutant doctor».
}
model-fell-back = { $reason } Пока работаю на запасной модели.

## Tools

tool-arguments = неверные аргументы: { $cause }. Исправьте их и повторите вызов.
tool-tried-twice = попыток было уже две. Расскажите человеку, что пробовали и что поможет.
workspace-failed = Не удалось открыть «{ $path }»: { $cause }.{ $is_astray ->
    [yes] {" "}Укажите относительный путь внутри рабочей папки или запросите папку через open_folder.
   *[no] {""}
}
workspace-large = Файл может быть не больше { $limit } МБ. Разделите его.
fetch-bad-address = Это не веб-адрес. Укажите адрес, который начинается с http:// или https://.
fetch-local = { $place } — локальный или частный адрес. Чтобы разрешить его, добавьте его в ADJUTANT_ALLOW_LOCAL.
fetch-failed = Нет связи с { $place } ({ $cause }). Проверьте адрес или попробуйте позже.
fetch-status = Сайт ответил { $status }. Проверьте адрес или попробуйте другой источник.
fetch-slow = Страница загружалась дольше { $seconds } с. Попробуйте позже или возьмите другой источник.
fetch-large = Страница больше { $limit } МБ. Возьмите страницу поменьше.
fetch-deep = Вложенность страницы больше { $limit }. Попробуйте другой источник.
fetch-redirects = Перенаправлений больше { $limit }. Укажите конечный адрес.
fetch-not-text = Это { $kind }, а не текст. Найдите страницу с тем же содержанием.
fetch-empty = На странице нет текста. Попробуйте другой источник.
search-failed = Служба поиска не дала результатов ({ $status }). { $searxng ->
    [yes] Проверьте ADJUTANT_SEARXNG_URL и что в SearXNG разрешён формат json.
   *[no] Проверьте BRAVE_API_KEY.
}

## Dates

weekday = { $day ->
    [1] понедельник
    [2] вторник
    [3] среда
    [4] четверг
    [5] пятница
    [6] суббота
   *[7] воскресенье
}
weekdays = { $day ->
    [1] понедельникам
    [2] вторникам
    [3] средам
    [4] четвергам
    [5] пятницам
    [6] субботам
   *[7] воскресеньям
}
day-and-month = { $day } { $month ->
    [1] января
    [2] февраля
    [3] марта
    [4] апреля
    [5] мая
    [6] июня
    [7] июля
    [8] августа
    [9] сентября
    [10] октября
    [11] ноября
   *[12] декабря
}
moment = { $weekday }, { $date }{ $year }, { $time }
date-with-year = { $date } { $year }
schedule-once = Один раз
schedule-minutes = { $count ->
    [1] Каждую минуту
    [one] Каждую { $count } минуту
    [few] Каждые { $count } минуты
   *[many] Каждые { $count } минут
}
schedule-hours = { $count ->
    [1] Каждый час
    [one] Каждый { $count } час
    [few] Каждые { $count } часа
   *[many] Каждые { $count } часов
}
schedule-calendar = { $days } в { $times }
schedule-all-day = { $days } · { $interval }
schedule-within-hours = { $days } · { $interval } с { $from } до { $to }
schedule-many-times = { $days }, с { $from } до { $to }, запусков в день: { $count }
schedule-ending = { $schedule }, { $end }
schedule-until = до { $date }{ $is_whole_day ->
    [yes] {" "}включительно
   *[no] , { $time }
}
schedule-until-done = пока не нажмёте «Готово»
schedule-count = всего { $count } { $count ->
    [few] раза
   *[other] раз
}
schedule-ends-first = Такое расписание закончится раньше первого запуска. Назовите более поздний срок.
schedule-done-is-reminders = До «Готово» может повторяться только напоминание. Укажите последний день или число раз.
days-listed = { $dates } и так далее,
days-in-months = { $days } (только в { $months })
in-month = { $month ->
    [1] январе
    [2] феврале
    [3] марте
    [4] апреле
    [5] мае
    [6] июне
    [7] июле
    [8] августе
    [9] сентябре
    [10] октябре
    [11] ноябре
   *[12] декабре
}
days-every = { $count ->
    [1] Каждый день
    [one] Каждый { $count } день
    [few] Каждые { $count } дня
   *[many] Каждые { $count } дней
}
days-weeks = { $count ->
    [one] Каждую { $count } неделю
    [few] Каждые { $count } недели
   *[many] Каждые { $count } недель
}
days-working = По будням
days-weekend = По выходным
days-of-week = По { $days }
days-last = В последний день месяца
days-of-month = Каждый месяц { $days } числа
days-nth = { $nth ->
    [5] { $day ->
        [3] В последнюю среду
        [5] В последнюю пятницу
        [6] В последнюю субботу
        [7] В последнее воскресенье
       *[other] В последний { weekday }
    }
   *[other] { $day ->
        [3] В { $nth }-ю среду
        [5] В { $nth }-ю пятницу
        [6] В { $nth }-ю субботу
        [7] В { $nth }-е воскресенье
       *[other] В { $nth }-й { weekday }
    }
} месяца
days-yearly = Каждый год { $date }

## Reminders and schedules

remind-help =
    Скажите, когда и о чём:
    /remind через 20 минут проверить духовку
    /remind завтра в 9:30 позвонить в банк
    /remind по будням в 18:00 полить цветы
reminder = ⏰ { $text }
reminder-of-message = это сообщение
reminder-late = С опозданием, срок был: { $when }.
reminder-done = ✓ Готово
reminder-done-for-good = ✓ Готово. Больше не напомню.
reminder-snoozed = Отложено. Напомню: { $when }.
on-schedule = _по расписанию, { $time }{ $late ->
    [yes] , с опозданием
   *[no] {""}
}_
trigger-receipt = { trigger-kind } { $state ->
    [off] выключен{ trigger-ending }
    [deleted] удал{ trigger-stressed-ending }
    [finished] заверш{ trigger-stressed-ending }
   *[on] { $is_edit ->
        [yes] измен{ trigger-stressed-ending }
       *[no] поставлен{ trigger-ending }
    }
}: { $text }
trigger-ending = { $kind ->
    [webhook] {""}
    [review] {""}
    [channel] {""}
   *[neuter] о
}
trigger-stressed-ending = { $kind ->
    [webhook] ён
    [review] ён
    [channel] ён
   *[neuter] ено
}
trigger-kind = { $kind ->
    [run] Расписание
    [watch] Наблюдение
    [webhook] Вебхук
    [review] Обзор
    [channel] Канал
    [mail] Наблюдение за почтой
    [meetings] Напоминание о встречах
   *[reminder] Напоминание
}
trigger-repeats = { $schedule }. Ближайшее: { $next }
trigger-idle = { $schedule } · { $state ->
    [off] выключено
    [deleted] удалено
   *[finished] завершено
}
trigger-hour-chosen = Точное время не названо, я выбрал это.
trigger-quiet = { $rings ->
    [yes] Это тихие часы, но оно придёт со звуком.
   *[no] Это тихие часы, поэтому оно придёт без звука.
}
trigger-needs-model = Для него нужна модель, а она не подключена. Выполните до этого времени «adjutant setup».
trigger-list = **Напоминания, расписания и наблюдения: { $total }**
trigger-help = Попробуйте: /remind через 20 минут проверить духовку
trigger-row = { $kind ->
    [run] 🤖
    [watch] 👁
    [webhook] 🔗
    [review] 🧭
    [channel] 📰
    [mail] 📧
    [meetings] 📅
   *[reminder] ⏰
} { $text } · { $meaning }
trigger-confirm = Удалить «{ $text }»?
trigger-limit = Суточный лимит запусков «{ $text }» исчерпан ({ $runs }). Если его не поднять, { $waits ->
    [yes] новые вызовы будут ждать.
   *[no] следующие запуски будут пропущены.
}
trigger-raised = Теперь лимит — { $runs } в сутки.
schedule-past = Это время уже прошло: { $when }. Назовите более позднее, например 21:30, если речь о вечере.
schedule-long = Текст длиннее { $limit } знаков. Скажите короче.
schedule-too-many = У вас уже { $limit } напоминаний и расписаний. Удалите часть в /schedule.
schedule-unknown = Такого напоминания или расписания нет. Список: /schedule
doubt-no-time = Когда? Например: «через 20 минут» или «завтра в 9:30».
doubt-no-text = О чём? Пришлите время и текст вместе: «напомни в 18:00 позвонить Анне».
doubt-either = Что вы имеете в виду: { $one } или { $other }?
doubt-no-such-date = Такой даты нет. Когда напомнить?
doubt-weekday = { $date } — это { $weekday }. Какой день вы имеете в виду?
doubt-stray = Не пойму, «{ $words }» — это про время или часть текста. Поставьте всё время в начало: «напомни завтра в 9:30 позвонить в банк».
doubt-not-one = Это не похоже на одно напоминание. Пришлите каждое отдельно: «напомни в 18:00 позвонить Анне».
doubt-unclear = Не могу составить из этого расписание. Когда? Например: «завтра в 9:30» или «по будням в 18:00».

## Managing triggers

button-address = Адрес
button-discuss = Обсудить
button-edit = Изменить
button-history = История
button-less-often = Реже
button-manage = Настроить
button-read = Читать
button-run-now = Запустить
button-test = Проверить
button-unmuffle = Присылать уведомления сразу
button-useful = Полезно
nothing-changed = Ничего не изменено.
type-the-name = Это нельзя отменить. Для подтверждения напишите имя.
not-the-name = Имя не совпало, { $name } остаётся.
and-more = …и ещё { $count }
schedule-on-call = По вызову
trigger-unnamed = { $kind ->
    [review] Обзор дня
    [mail] Новые письма
    [meetings] Ваши встречи
   *[other] { trigger-kind } { $id }
}
trigger-is-check = Напишу, только если будет что сказать.
trigger-digest-only = Уведомления идут в сводку.
trigger-busy = Запуск уже идёт. Попробуйте, когда он закончится.
trigger-cannot-run = Здесь так нельзя. Откройте карточку в /schedule.
trigger-must-repeat = Здесь нужно повторяющееся расписание, например «каждые 2 часа».
trigger-started = Запущено.
trigger-skipped = Запуск «{ $text }» пропущен: предыдущий ещё идёт.
trigger-not-started =
    {"**"}{ $kind ->
        [channel] Канал не запущен
       *[watch] Наблюдение не начато
    }:** { $name }
    { $reason }
trigger-edit = Меняем «{ $name }». { $kind ->
    [watch] Пришлите новое условие, адрес или интервал.
    [webhook] Пришлите новую инструкцию или «-», чтобы пересылать данные как есть.
    [review] Пришлите новое время, например «по будням в 11:00».
    [channel] Пришлите новую тему, новое расписание или все источники.
    [mail] Пришлите, какие письма ждать, например «от anna@example.com», или новое условие.
    [meetings] Пришлите, за сколько напоминать, например «за 15 минут».
   *[other] Пришлите новое время, новый текст или и то и другое.
}
trigger-discuss = Что вы хотите узнать или изменить в «{ $name }»?
trigger-note = 📌 { $number }\. { $text }
trigger-noted = { $kept ->
    [yes] Впредь для «{ $name }»
   *[no] Больше не учитываю для «{ $name }»
}: { $text }
trigger-note-limit = В уточнении может быть до { $chars } знаков, а всего их — до { $count }. Скажите короче или удалите лишние в карточке в /schedule.
trigger-note-needs-agent = Здесь агент не участвует, и уточнение ничего не изменит. Поменяйте текст или время.
trigger-unchanged = Так уже и есть, ничего не изменено.
history-heading = **История «{ $name }»: { $total }**
history-row = { $when } · { $outcome ->
    [ran] выполнено
    [pending] выполняется
    [busy] пропущено, шёл предыдущий запуск
    [limit] пропущено, суточный лимит
    [offline] не запустилось, компьютер был не в сети
    [missed] пропущено, хаб был выключен
    [unchanged] ничего нового
    [changed] есть новое
    [unreadable] не удалось прочитать
    [replaced] не выполнено, к следующему запуску всё ещё ждало вас
    [failed] не удалось
    [cancelled] отменено
    [answer] ждёт вашего ответа
    [decision] ждёт вашего одобрения
   *[forwarded] переслано
}{ $late ->
    [yes] , с опозданием
   *[no] {""}
}{ $by_hand ->
    [yes] , вручную
   *[no] {""}
}
history-noted = { $row } · { $note }
history-more-missed = после него пропущено ещё: { $count }{ $at_least ->
    [yes] {" "}или больше
   *[no] {""}
}
check-signed = _{ $name }_
check-nothing = «{ $name }»: сообщить не о чем.
notice-useful = ✓ Отмечено как полезное
review-heading = **Незаконченное**
review-task = • Задача #{ $id } «{ $title }» уже несколько часов в одном состоянии: { $state }
review-unseen = • { $is_reminder ->
    [yes] Напоминание без ответа
   *[no] Сбой, которого вы не видели
}: { $text }

## Watches

watch-list = **Наблюдения: { $total }**
watch-help =
    Укажите адрес и чего ждать:
    /watch shop.example/kettle цена ниже 500
    /watch shop.example/kettle снова в наличии
    /watch example.com/jobs появится «Rust» каждые 2 часа
    /watch example.com/feed.xml новые записи
watch-change = Любое изменение
watch-price-change = Любое изменение цены
watch-below = Ниже { $limit }
watch-above = Выше { $limit }
watch-at-most = Не выше { $limit }
watch-at-least = Не ниже { $limit }
watch-price-drop = Снижение цены
watch-sign-in = Страница требует входа. Войдите через /browser с её адресом и добавьте к слежению «с моим профилем».
watch-in-stock = В наличии
watch-appears = Появление «{ $text }»
watch-disappears = Исчезновение «{ $text }»
watch-new-items = Новые записи
watch-judged = При изменении оценю: { $words }
watch-in-browser = { $condition }, { $is_signed_in ->
    [yes] с вашим профилем
   *[no] в браузере
}
watch-signed-in-group = Слежение в группе не может пользоваться вашим входом. Создайте его в личном чате.
watch-part = { $condition }, в { $part }
watch-now = Сейчас: { $reading }{ $holds ->
    [yes] . Условие уже выполнено; напишу, когда оно выполнится заново.
   *[no] {""}
}
watch-moved = { $before } → { $after }
watch-alert = { $is_alert ->
    [yes] 🔔 **{ $condition }**
   *[no] 👁 Изменение
} · { $link }
watch-unjudged = 👁 Страница { $link } изменилась, а модель не смогла это оценить
watch-failing = Больше не могу прочитать { $name }, продолжаю пробовать. { $reason }
watch-recovered = Страница { $name } снова читается.
watch-unreadable = Не могу прочитать { $name }. { $reason }
watch-bad-selector = «{ $part }» — неверный CSS-селектор или путь JSON. Проверьте его; если в нём есть пробелы, возьмите его в обратные кавычки.
watch-no-match = На странице нет ничего по { $part }. Проверьте селектор или путь.
watch-not-json = Ответ — не JSON или повреждён. Проверьте адрес.
watch-no-price = Цену там найти не удалось. Укажите селектор, например «.price ниже 500».
watch-no-stock = На странице не сказано, есть ли товар в наличии. Следите за словами, например: появится «В корзину».
watch-currency = Цена там в { $found }, а не в { $wanted }. Укажите порог в { $found }.
watch-error-page = Сайт показывает страницу ошибки. Проверьте адрес или попробуйте позже.
fetch-blocked = Сайт не даёт читать себя автоматически. Попробуйте его ленту или другой источник.
reading-stock = { $in_stock ->
    [yes] в наличии
   *[no] нет в наличии
}
reading-line = «{ $line }»
reading-absent = на странице нет
reading-lines = { $count } { $count ->
    [one] строка
    [few] строки
   *[many] строк
}, первая: «{ $first }»
reading-items = { $count } { $count ->
    [one] запись
    [few] записи
   *[many] записей
}
feed-broken = Лента повреждена ({ $cause }). Проверьте адрес.
feed-none = Там нет ни ленты, ни заголовков. Укажите адрес ленты сайта.

## Webhooks

button-make-secret = Создать секрет
button-more = Показать больше
button-no-signature = Без подписи
button-rotate = Сменить адрес
button-signature = Подпись
scheme = { $scheme ->
    [github] GitHub
    [gitlab] GitLab
    [stripe] Stripe
   *[standard] Standard Webhooks
}
webhook-does = { $forwards ->
    [yes] Пересылаю данные каждого вызова как есть.
   *[no] Читаю данные каждого вызова и пишу, только если есть что сказать.
}
webhook-address = Отправляйте POST на этот адрес и держите его в секрете.{ $is_local ->
    [yes] {" "}Он работает только на машине хаба; для остальных задайте ADJUTANT_PUBLIC_URL.
   *[no] {""}
}
webhook-no-model = Модель не подключена, поэтому данные пересылаются как есть.
webhook-signed = Вызовы должны быть подписаны: { $scheme }.
webhook-which-scheme = Кто подписывает вызовы?
webhook-send-secret = Пришлите секрет подписи. Модель его не увидит.
webhook-secret = Передайте отправителю этот секрет подписи:
webhook-bad-secret = Это не похоже на такой секрет. Скопируйте его заново и нажмите «Подпись».
webhook-confirm-rotate = Сменить адрес? Старый сразу перестанет работать.
webhook-called = 🔗 **{ $name }**
webhook-expired = Эти данные больше не хранятся.

## Channels

channel-list = **Каналы: { $total }**
channel-help =
    Укажите тему и её ленты или страницы:
    /channels Rust blog.rust-lang.org/feed.xml this-week-in-rust.org/rss.xml
    Чтобы импортировать список лент, пришлите файл OPML или его адрес.
channel-sources = { $count } { $count ->
    [one] источник
    [few] источника
   *[many] источников
}
channel-collected = { $count ->
    [0] Новых заголовков нет.
   *[other] Новых заголовков: { $count }. Они в /channels.
}
channel-headlines = **{ $topic }** · заголовков: { $total }
channel-source-failed = { $name }: { $reason }
channel-failing = Источник канала «{ $topic }» раз за разом не читается. { $problem }
channel-too-many = Источников в канале может быть не больше { $limit }. Разнесите их по темам.
opml-size = В списке может быть не больше { $feeds } лент в { $folders } папках. Импортируйте его по частям.
opml-alone = Это список лент. Пришлите его адрес отдельно, после /channels.
file-large = Файл больше { $limit } МБ. Пришлите поменьше.
file-not-downloaded = Telegram не отдал файл. Пришлите его ещё раз.

## Goals

button-pause = Пауза
button-resume = Продолжить
goal-set = Цель: { $title }
goal-line = { $line } · { $turn }
goal-turn = ход { $turn } из { $last }
goal-none = В этом чате нет цели. Поставьте её: /goal найти двухкомнатную квартиру в Казани до 60 000 ₽
goal-paused = **Цель на паузе: { $title }**
goal-resumed = Цель продолжена, ещё { $turns } ходов: { $title }
goal-cleared = Цель сброшена: { $title }
goal-reached = **Цель достигнута: { $title }**
goal-progress = **Пока что**

## Notices, the inbox and digests

button-behind = За кулисами
button-collect = Собрать сейчас
button-task = К задаче
button-lane = { $lane ->
    [digest] В сводку
    [muted] Не присылать
   *[direct] Как обычно
}
button-restore-topic = { $topic }: как обычно
topic = { $topic ->
    [reminder] Напоминания
    [report] Отчёты
    [alert] Сигналы наблюдений
    [webhook] Данные вебхуков
    [check] Уведомления проверок
    [review] Обзоры дня
    [decision] Решения
    [agent] Агенты зависли или не в сети
    [spending] Предупреждения о расходах
    [failure] Сбои
    [state] Смены состояний
   *[result] Результаты
}
topic-critical = { $topic ->
    [risk] Решения с высоким риском нельзя откладывать: их срок истекает за минуты.
    [question] Вопросы нельзя откладывать: без ответа задача стоит.
   *[alarm] Сигналы о квоте и оплате нельзя откладывать: пока с ними не разобраться, ничего не работает.
}
volume = { $volume ->
    [calm] Спокойно
    [detailed] Подробно
   *[normal] Обычно
}
setting-digest = Время сводок: { $times }
setting-notices = Срочных уведомлений в час от одного источника: { $count }
setting-volume = Подробность: { $volume }
setting-outside = Внешний адрес: на { $host }
setting-outside-off = Внешний адрес: нет
setting-lane = { $topic }: { $lane ->
    [digest] идут в сводку
    [muted] не присылаются
   *[direct] приходят как обычно
}
outside-secret = Сообщения подписываются по Standard Webhooks этим секретом:
outside-by-hand = это человек задаёт сам: /settings outside и адрес.
outside-failed = Уведомления не доходят до вашего внешнего адреса. { $reason }
inbox-heading =
    {"**Входящие**"} · непрочитанных: { $unread }
    Следующая сводка: { $next } · { $waiting } { $waiting ->
        [one] пункт
        [few] пункта
       *[many] пунктов
    }
inbox-waiting = **Ждут вас: { $total }**
inbox-question = #{ $id } { $title }: { $question }
inbox-list = { $behind ->
    [yes] **За кулисами: { $total }**
   *[no] **Всё: { $total }**
}
inbox-day = _{ $weekday }, { $date }_
inbox-why = {" "}· _{ $reason ->
    [digest] отправлено в сводку
    [silent] без уведомления
    [quiet] тихие часы
    [limit] часовой лимит
    [off] источник выключен
    [muted] отключено
    [volume] ниже вашей подробности
   *[repeat] повтор
}_
digest-heading = **{ $part ->
    [morning] Утренняя
    [afternoon] Дневная
   *[evening] Вечерняя
} сводка**
digest-nothing = Для сводки ничего нет. Заголовки — в /channels.
digest-questions = **Ждут вашего ответа** (/inbox)
digest-question = • { $title }: { $question }
digest-upcoming = **Впереди**
digest-reminder = • { $is_today ->
    [yes] { $time }
   *[no] Завтра, { $time }
} { $text }
digest-notices = **Уведомления** (/inbox)
digest-work = **Сделано**
digest-work-row = • { $title }{ $runs ->
    [1] {""}
   *[other] {" "}×{ $runs }
}{ $failed ->
    [0] {""}
   *[other] , неудачно: { $failed }
}
digest-spent = Потрачено с прошлой сводки: { $cost }
digest-spent-outside = Внешние агенты с прошлой сводки потратили: { $cost }
digest-sources = **Источники**

## The command line. These are plain text.

cli-about = Хаб для ИИ-агентов, который живёт в Telegram
cli-serve = Запустить хаб
cli-chat = Чат в этом терминале
cli-setup = Подключить бота Telegram и модель
cli-doctor = Проверить настройки и соединения
cli-failed = Адъютант остановлен: { $cause }. Найти причину поможет «adjutant doctor».
chat-welcome = Попробуйте «напомни через минуту размяться» или /help. Чтобы нажать кнопку, введите её номер. Выход — Ctrl+D.
serve-pair = Откройте эту ссылку в Telegram, чтобы стать владельцем. Она сработает один раз: { $link }
serve-bot = Бот @{ $name } работает в Telegram.
serve-no-token = Telegram не подключён. Выполните «adjutant setup» или задайте TELEGRAM_BOT_TOKEN. «adjutant chat» работает и без него.
serve-twice = С этой базой уже работает другой хаб. Остановите его или поговорите с ним через «adjutant chat».
setup-offer = Подключить Telegram и модель сейчас? Иначе откроется чат в этом терминале. (да/Нет)
setup-token = Токен бота от @BotFather в Telegram. При вставке он не виден. Enter — пропустить.
setup-not-a-token = Это не токен бота: он выглядит как 123456789:AAE…. Скопируйте его заново из @BotFather.
setup-provider =
    Где работает модель? Enter — пропустить.
      1. Anthropic (Claude)
      2. OpenAI (GPT)
      3. Google (Gemini)
      4. OpenRouter
      5. Ollama на этом компьютере
      6. Другой OpenAI-совместимый сервер, например llama.cpp
    Введите номер, адрес или название другого провайдера, например deepseek, groq или mistral.
setup-provider-unknown = Это не номер от 1 до 6, не адрес и не известный мне провайдер. Название самой модели понадобится позже.
setup-model = Какая модель? Введите её номер или название{ $more ->
    [0] {""}
   *[other] , либо часть названия для поиска среди остальных ({ $more })
}. Цены, где они есть, — за миллион токенов на входе и выходе. Enter — назад.
setup-model-unlisted = Сервер не назвал ни одной модели для чата (для Ollama сначала выполните «ollama pull»). Введите название, чтобы проверить модель. Enter — назад.
setup-no-such-model = Модели { $name } здесь нет: в названии опечатка, или её отключили. Выберите из списка.
setup-keep = Всё равно оставить эту модель? (да/Нет)
setup-only-here = Ссылки на веб-страницу будут открываться только на этом компьютере.
setup-next-pair =
    Запустите хаб: { $program } serve
    Затем откройте эту ссылку в Telegram, чтобы стать владельцем. Она сработает один раз: { $link }
setup-next-serve = Запустите хаб командой «{ $program } serve» и напишите @{ $name } в Telegram.
setup-next-chat = Telegram не подключён. Чтобы поговорить в этом терминале, выполните: { $program } chat
setup-url = Его адрес, например http://127.0.0.1:8080/v1
setup-key = Ключ. При вставке он не виден. Нажмите Enter, если он не нужен или уже задан в обычной переменной провайдера.
setup-bad-key = Ключ не указан или отклонён. Скопируйте его заново с сайта провайдера.
setup-unreachable = По адресу { $address } никто не отвечает ({ $cause }). Запустите сервер или проверьте адрес и сеть.
setup-saved = Сохранено в { $path }. Работающий хаб примет это после перезапуска.
setup-unchanged = Ничего не изменено.
setup-overridden = { $name } задана ещё и в окружении или в ./.env, и то значение главнее. Уберите его там.
setting-wrong = Настройка { $name } не задана или неверна. Задайте её так: { $name }={ $example }
setting-provider = В { $name } указан провайдер «{ $provider }», которого я не знаю. Проверьте написание или укажите только название модели, а её OpenAI-совместимый адрес — в { $name }_URL.
setting-unknown = Внимание: настройки { $name } не существует, она пропущена. Проверьте написание.
env-line-wrong = Не удалось прочитать строку { $line } в { $path }. Пишите ИМЯ=значение, а значение с пробелами берите в кавычки.
file-unusable = Не удалось открыть { $path }: { $cause }. Проверьте файл и права на него.
home-unusable = Папка данных { $path } недоступна: { $cause }. Укажите в ADJUTANT_HOME папку, в которую можно писать.
database-unusable = База данных { $place } недоступна: { $cause }. Проверьте DATABASE_URL.
listen-unusable = Не удалось занять адрес { $address }: { $cause }. Укажите в ADJUTANT_LISTEN свободный, например 127.0.0.1:8421.
telegram-bad-token = Telegram отклонил токен. Скопируйте его заново из @BotFather в TELEGRAM_BOT_TOKEN.
telegram-conflict = Конфликт: с токеном этого бота работает другая программа. Остановите её или дайте хабу свой TELEGRAM_BOT_TOKEN.
telegram-unreachable = Нет связи с Telegram ({ $cause }). Проверьте сеть и TELEGRAM_API_URL.
check-settings = Настройки: данные в { $home }, часовой пояс { $zone }
check-database = База данных: { $postgres ->
    [yes] PostgreSQL
   *[no] SQLite
}
check-listen = HTTP: адрес { $address } свободен
check-running = HTTP: хаб по адресу { $address } исправен
check-unhealthy = Работающий хаб сообщает: { $problems }
check-telegram = Telegram: @{ $name }
check-model = Модель { $name } отвечает{ $priced ->
    [yes] {""}
   *[no] . Её цена неизвестна; чтобы видеть расходы, задайте { $setting }_PRICE
}
check-tools = Она вызывает инструменты
check-no-tools = Она не вызвала проверочный инструмент, а без этого не сможет запускать задачи и читать сайты. Выберите для { $setting } модель, которая это умеет; для llama.cpp нужен ещё --jinja.
check-tools-refused = Она не принимает схемы этих инструментов MCP, и задачи обойдутся без них: { $names }. Сообщите авторам сервера.
check-context = Её контекст в токенах: { $size }
check-context-unknown = Её контекст в токенах принят за { $size }. Сервер не сообщает расход, поэтому проверить это не удалось
check-context-small = Её контекст в токенах меньше, чем { $size }. Увеличьте его на сервере (-c в llama.cpp) или укажите настоящий размер в { $setting }_CONTEXT.
check-context-tiny = Её контекст ({ $size } токенов) мал даже для инструкций хаба. Увеличьте его на сервере хотя бы до 8192 или выберите другую модель.
check-search = Веб-поиск работает
check-speech = Расшифровка речи работает
check-embeddings = Эмбеддинги: { $name } работает
check-embeddings-later = Модель эмбеддингов скачается, когда впервые понадобится.
check-google = Google: вход выполнен как { $account }
check-miro = Miro принимает токен
check-docker = Docker отвечает
check-no-docker = Docker не отвечает: { $cause }. Чтобы следить за контейнерами агентов, запустите его или исправьте DOCKER_HOST.
check-no-search = Веб-поиск выключен. Он есть у моделей Anthropic, OpenAI, Gemini и OpenRouter; или задайте ADJUTANT_SEARXNG_URL или BRAVE_API_KEY.
