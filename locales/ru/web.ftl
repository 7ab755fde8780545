# The web view. These are plain text, and the templates pick the attributes of `web` by name.

web =
    .accept = Принять
    .alerts = Включить уведомления
    .answer = Ответить в чате
    .approve = Одобрить
    .assignee = Решает
    .audit = Все действия
    .back = К очереди
    .bin = Корзина
    .calm = Вас ничего не ждёт.
    .cancel = Отмена
    .children = Вложенные страницы
    .close = Закрыть
    .computer = Компьютер
    .confirm = Да, одобрить
    .cost = Стоимость
    .day = 1 день
    .download = Скачать
    .earlier = Или отклонить с прежней причиной
    .edit = Исправить
    .escalate = Эскалация и пауза
    .filter = Фильтр
    .first = Первая запись
    .folder = Папка
    .found = Найдено
    .hand_over = Передать
    .hidden = Скрытые
    .hide = Скрыть
    .hour = 1 час
    .hours = 4 часа
    .in_bin = Это в корзине.
    .keys = Клавиши
    .last = Последняя запись
    .link_ready = Вход в этом браузере сохранится на 30 дней.
    .linking = Сюда ссылаются
    .log = Журнал
    .messages = Сообщения
    .more = Отложить, скрыть или передать
    .next = Следующая запись
    .nothing = Здесь пусто.
    .old_version = Это прежняя версия.
    .on_host = На компьютере хаба ссылку даёт команда
    .open = Открыть
    .open_telegram = Получить ссылку в Telegram
    .over = Это больше, чем человек может обдумать за день.
    .pages = Страницы
    .palette = Найти команду или запись
    .paused = работа на паузе
    .pressing = Решение не терпит отлагательств
    .preview = Быстрый просмотр
    .previous = Предыдущая запись
    .queue = Очередь
    .refresh = Обновить
    .reject = Отклонить
    .remap = Чтобы сменить клавишу, щёлкните по ней и нажмите другую.
    .remedies = Больше всего вас разгрузят эти правила (отправьте их в чат):
    .rendered = Как будет выглядеть
    .reset = Сбросить
    .restore = Вернуть
    .revert = Отменить предложение
    .revert_says = Все его изменения будут отменены, а новые страницы попадут в корзину.
    .reverted = отменено
    .revised = Запрос только что изменился. Перечитайте его перед решением.
    .risk = Риск
    .save = Сохранить
    .send_back = Отклонить с этой причиной
    .sign_in = Войти
    .sign_in_title = Войдите, чтобы решать
    .sign_out = Выйти
    .snooze = Отложить
    .snoozed = Отложенные
    .source = Markdown
    .steps = Последние шаги
    .sure = Это высокий риск. Одобрить?
    .tasks = Задачи
    .through_bot = Бот пришлёт ссылку, которая вернёт вас сюда.
    .title = Заголовок
    .total = Всего
    .undo = Отменить
    .versions = Версии
    .why_not = Почему нет? Причину получит агент.
web-proposal = Предложение
web-waiting = Ждут: { $count }
web-going = В работе: { $count }
web-made = Сегодня: { $count } из { $ceiling }
web-spent = ушло { $span }
web-old = старше суток: { $count }
web-saves = за неделю: { $count }
web-time = { $what ->
    [left] ещё { $span }
    [overdue] просрочено на { $span }
    [returns] вернётся через { $span }
   *[ago] { $span } назад
}
web-kind = { $kind ->
    [question] Вопрос
   *[message] Сообщение
}
web-status = { $status ->
    [approved] Одобрено
    [rejected] Отклонено
    [answered] Отвечено
   *[withdrawn] Снято
}
web-done = { $what ->
    [snooze] Отложено
    [hide] Скрыто
    [hand_over] Передано
   *[escalate] Эскалировано
}
web-in-run = запуск { $run }
web-in-task = задача #{ $id }, { $title }
web-task = задача #{ $id }
web-undo = { $undo ->
    [yes] Обратимо
    [no] Необратимо
   *[unknown] Может быть необратимо
}
web-blocking = блокирует другую работу
web-sure = агент уверен на { $share }%
web-grant = Разрешить «{ $program }» до конца этой задачи
web-type-name = Это необратимо. Чтобы одобрить, введите «{ $name }».
web-no-page = Такой страницы нет.
web-foreign = Форма пришла с другого сайта, поэтому ничего не сделано. Откройте очередь и решите там.
web-stale-form = Форма устарела, поэтому ничего не сделано. Откройте страницу заново.
web-link-spent = Ссылка уже использована или ей больше десяти минут. Получите новую.
web-telegram-refused = Войти по данным Telegram не удалось. Получите ссылку.
