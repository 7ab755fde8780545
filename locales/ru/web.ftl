# The web view. These are plain text, and the templates pick the attributes of `web` by name.

web =
    .accept = Принять
    .acknowledge = Перечитать
    .alerts = Включить уведомления
    .answer = Ответить в чате
    .approve = Одобрить
    .asked_at = Поступило
    .assignee = Решает
    .audit = Все действия
    .back = К очереди
    .bin = Корзина
    .binned_text = Текст, который уйдёт в корзину
    .calm = Вас ничего не ждёт.
    .cancel = Отмена
    .children = Вложенные страницы
    .close = Закрыть
    .computer = Компьютер
    .confirm = Да, одобрить
    .cost = Стоимость
    .day = 1 день
    .decided_at = Решено
    .download = Скачать
    .earlier = Или отклонить с прежней причиной
    .edit = Исправить
    .edit_letter = Исправить
    .escalate = Эскалация и пауза
    .filter = Фильтр
    .first = Первая запись
    .folder = Папка
    .formatted = С оформлением
    .found = Найдено
    .hand_over = Передать
    .hidden = Скрытые
    .hide = Скрыть
    .hour = 1 час
    .hours = 4 часа
    .in_bin = Это в корзине.
    .key = Ключ
    .keys = Клавиши
    .last = Последняя запись
    .lesson_begin = Записать мои шаги как навык
    .lesson_example = Скачать счёт за прошлый месяц
    .lesson_job = Что делают эти шаги?
    .lesson_note = Всё введённое, кроме паролей и кодов, сохранится в навыке.
    .lesson_steps = Записанные шаги
    .lesson_undo = Убрать последний шаг
    .letter_bcc = Скрытая копия
    .letter_cc = Копия
    .letter_subject = Тема
    .letter_text = Текст
    .letter_to = Кому
    .link_ready = Вход в этом браузере сохранится на 30 дней.
    .linking = Сюда ссылаются
    .log = Журнал
    .lost_from_review = Написано при проверке, но из изменения пропало
    .lost_in_redoing = Разошлось с чужой правкой и не вошло при переделке
    .meanwhile = Что приняли за это время
    .messages = Сообщения
    .more = Отложить, скрыть или передать
    .next = Следующая запись
    .no_difference = Ничего не изменится.
    .nothing = Здесь пусто.
    .of = из
    .old_version = Это прежняя версия.
    .on_host = На компьютере хаба ссылку даёт команда
    .open = Открыть
    .open_telegram = Получить ссылку в Telegram
    .over = Это больше, чем человек может обдумать за день.
    .page_accept = ОК
    .page_address = Адрес страницы
    .page_answer = Ответ
    .page_back = Назад
    .page_dismiss = Отмена
    .page_done = Готово
    .page_enter = Ввести и нажать Enter
    .page_lost = Страница сейчас недоступна. Обновите карточку.
    .page_needs_scripts = Включите скрипты, чтобы работать с этой страницей.
    .page_note = Проверьте адрес выше. Коснитесь поля, чтобы ввести текст; проведите пальцем, чтобы прокрутить. Пароли и коды модели не видны.
    .page_picture = Страница в браузере
    .page_type = Ввести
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
    .restore_says = Если её вернуть, нынешняя страница изменится так:
    .revert = Отменить предложение
    .revert_says = При отмене нынешние страницы изменятся так.
    .reverted = отменено
    .revised = Этот запрос изменился.
    .risk = Риск
    .run = Запуск
    .save = Сохранить
    .save_letter = Сохранить и проверить
    .save_secret = Сохранить
    .secret_note = Он хранится в зашифрованном виде, и модель его не видит.
    .send_back = Отклонить с этой причиной
    .send_letter = Отправить
    .settle = В тексте обе версии. Оставьте нужное и удалите строки с ▼▼▼ и ▲▲▲.
    .sign_in = Войти
    .sign_in_title = Войдите, чтобы решать
    .sign_out = Выйти
    .snooze = Отложить
    .snoozed = Отложенные
    .source = Markdown
    .steps = Последние шаги
    .sure = Это высокий риск. Одобрить?
    .take_back = Забрать обратно
    .tasks = Задачи
    .through_bot = Бот пришлёт ссылку, которая вернёт вас сюда.
    .title = Заголовок
    .total = Всего
    .undo = Отменить
    .unsent = Ваша причина, она не отправлена
    .version_did = Что изменила эта версия
    .versions = Версии
    .why_not = Почему нет? Причину получит агент.
web-proposal = Предложение
web-waiting = Ждут: { $count }
web-going = В работе: { $count }
web-made = Сегодня: { $count } из { $ceiling }
web-spent = ушло { $span }
web-old = старше суток: { $count }
web-saves = за неделю: { $count }
web-restored = Возвращено
web-time = { $what ->
    [left] срок через { $span }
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
web-grant-place = { $class ->
    [folder] Всегда разрешать эту папку
   *[leak] Всегда разрешать этот сайт
}: { $place }
web-type-name = Это необратимо. Чтобы одобрить, введите «{ $name }».
web-no-page = Такой страницы нет.
web-foreign = Форма пришла с другого сайта, поэтому ничего не сделано. Откройте очередь и решите там.
web-stale-form = Форма устарела, поэтому ничего не сделано. Откройте страницу заново.
web-link-spent = Ссылка уже использована или ей больше десяти минут. Получите новую.
web-telegram-refused = Войти по данным Telegram не удалось. Получите ссылку.
