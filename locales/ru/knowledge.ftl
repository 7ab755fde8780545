## Projects and /kb

project-personal = Личное
project-closed = Такого проекта или страницы нет, либо они вам недоступны. Откройте /kb.
project-name-taken = Название «{ $name }» занято. Выберите другое.
project-name-wrong = Название проекта — до { $limit } знаков, и в нём нужна буква или цифра.
project-none-in-group = В группе работают только с общим проектом. Выберите его: «/kb выбрать» и название.
project-not-yours = Участниками управляет тот, кто создал проект, или владелец хаба.
project-read-only = Проект «{ $name }» вы можете только читать. Попросите его создателя сделать вас редактором.
kb-overview =
    📚 **{ $name }**
    { $may_edit ->
        [yes] Попросите меня найти что-нибудь или записать: каждое изменение вы сначала проверите. Пришлите файл Markdown, картинку или ZIP, чтобы сохранить их.
       *[no] Попросите меня найти здесь что-нибудь. Вам доступно только чтение.
    }
kb-list = { $kind ->
    [page] Страницы
    [task] Задачи
    [template] Шаблоны
    [document] Документы
   *[file] Файлы
}: { $total }
kb-list-heading = **{ $place }** · { $list }
kb-kind = { $kind ->
    [page] Страница
    [task] Задача
    [template] Шаблон
    [document] Документ
   *[file] Файл
}
kb-stage = { $stage ->
    [todo] к выполнению
    [doing] в работе
    [done] готова
   *[cancelled] отменена
}
kb-item = **{ $title }** · { $what } · #{ $id }
kb-file-hint = Чтобы показать его на странице, напишите:
kb-ask = { $question ->
    [search] Что искать?
    [project] Как назвать проект?
    [document] Пришлите ссылку на Google Документ, Google Презентацию или доску Miro.
   *[template] Пришлите шаблон одним сообщением: в первой строке название, во второй — когда его применять, дальше текст.
}
kb-projects = **Проекты: { $total }** · выберите проект этого чата
kb-members = { $total ->
    [0] Владельцы хаба редактируют все проекты, а других людей пока нет. Пригласить их можно в /people.
   *[other] **Участники: { $name }** · нажмите на имя, чтобы сменить роль. Владельцы хаба редактируют все проекты.
}
kb-member = { $name } · { $right ->
    [editor] редактор
    [reader] читатель
   *[none] нет доступа
}
kb-keys = **Ваши ключи MCP к «{ $name }»: { $total }** · с ключом агент в редакторе кода читает проект или ещё и предлагает правки.
kb-key = Ключ агента { $name }. Он показан только сейчас: скопируйте его и удалите это сообщение. Для Claude Code:
kb-key-json = Для Cursor и других:
kb-template-added = Шаблон сохранён в «{ $project }»: { $title }
kb-connected = Подключено к «{ $project }»: { $title }
kb-confirm-discard = Убрать «{ $title }» в корзину?
kb-offer = { $is_text ->
    [yes] Сохранить { $name } в «{ $project }»?
   *[no] Смотреть картинки я не умею, но могу сохранить эту в «{ $project }».
}
kb-saving = Сохраняю { $name }…
kb-upload-large = Файлы больше { $limit } МБ Telegram мне не отдаёт. Импортируйте его командой «adjutant kb import» на машине хаба.
kb-found = { $total ->
    [0] В «{ $project }» ничего не нашлось. Попробуйте другие слова.
   *[other] **Найдено в «{ $project }»**
}
kb-hit =
    { $number }\. **{ $title }**
    { $text }
button-add = Добавить
button-bin = Корзина
button-mcp-key = { $right ->
    [editor] Новый ключ редактора
   *[reader] Новый ключ читателя
}
button-mcp-keys = Ключи MCP
button-members = Участники
button-projects = Проекты
button-revoke-agent = Отозвать { $name }
button-save = Сохранить
button-under = Вложенные страницы: { $count }
button-versions = Открыть с версиями

## Search

kb-empty-query = Напишите, что искать.
kb-keywords-off = Поиск шёл только по словам: эмбеддинги выключены.
kb-keywords-no-model = Поиск шёл только по словам: модель эмбеддингов ещё не скачана.
kb-keywords-behind = Фрагментов, которые ещё индексируются по смыслу и ищутся только по словам: { $count }.
kb-keywords-failed = Поиск шёл только по словам. { $cause }
embed-downloading = { $share ->
    [100] 📚 Модель для поиска по смыслу скачана.
   *[other] 📚 Скачиваю модель для поиска по смыслу, 1,1 ГБ: { $share }%. Поиск по словам уже работает.
}
embed-failed = 📚 Поиск по смыслу пока не работает ({ $cause }). Поиск по словам работает, а я продолжу попытки. Чтобы прекратить их, задайте ADJUTANT_EMBEDDINGS=off.

## Proposals

decision-proposal = { $count } { $count ->
    [one] изменение
    [few] изменения
   *[many] изменений
} в «{ $project }»
decision-taken = Принято: { $taken } из { $count }
kb-unknown = В этом проекте нет записи #{ $id }. Найдите её по названию.
kb-wrong-kind = #{ $id } — это { $kind }, здесь это не подходит.
kb-title-length = Длина заголовка — от 1 до { $limit } знаков.
kb-too-large = В странице не больше { $limit } КБ. Разбейте её на несколько.
kb-too-deep = Страницы вкладываются не глубже { $limit } уровней. Выберите родителя повыше.
kb-too-many-changes = В предложении не больше { $limit } изменений. Сначала попросите человека рассмотреть его.
kb-under-itself = Страницу нельзя вложить в неё саму или в её потомка. Выберите другого родителя.
kb-has-children = В неё вложены страницы: { $ids }. Сначала перенесите или удалите их.
kb-edited-in-review = Проверяющий изменил этот текст. Прочитайте его снова и меняйте через «old» и «new».
kb-read-first = Прочитайте #{ $id }, прежде чем заменять весь текст, чтобы не потерять чужую правку.
kb-no-single-match = { $count ->
    [0] Старого текста на странице нет. Прочитайте её и скопируйте текст точно.
   *[other] Вхождений старого текста: { $count }. Добавьте то, что стоит вокруг.
}
kb-stale = { $why ->
    [overlap] то же место уже изменил кто-то другой
    [gone] запись уже в корзине
    [changed] запись с тех пор правили
   *[tree] её место в дереве с тех пор изменилось
}
kb-cannot-accept = Это изменение устарело или его больше нет в предложении. Откройте предложение заново.
kb-none-chosen = Выберите хотя бы одно изменение или отклоните предложение.
kb-cannot-revert = «{ $title }» с тех пор изменили, и откат стёр бы эту правку, поэтому ничего не отменено. Верните версии страниц по одной.
digest-proposals = Ждут предложения: { $count }.

## Google and Miro

document-bad-link = Это не номер записи и не ссылка на Google Документ, Google Презентацию или доску Miro.
document-not-shared = Этот файл Google закрыт или не существует. Откройте доступ «всем, у кого есть ссылка» или попросите владельца задать GOOGLE_APPLICATION_CREDENTIALS и подключить файл.
document-share-with = Этот файл Google закрыт или не существует. Дайте доступ адресу { $account }.
document-google-key = Ключ Google не подошёл ({ $cause }). Проверьте файл сервисного аккаунта в GOOGLE_APPLICATION_CREDENTIALS.
document-no-miro = Для чтения доски Miro нужен токен. Задайте MIRO_ACCESS_TOKEN и перезапустите хаб.
document-miro-token = Miro отклонил токен. Укажите действующий в MIRO_ACCESS_TOKEN и перезапустите хаб.
document-no-board = Эта доска Miro закрыта или не существует. Дайте к ней доступ владельцу токена.
document-owners-only = Miro читается с токеном самого хаба. Попросите владельца подключить доску.
document-many-items = На доске больше { $limit } элементов. Разделите её.
document-large = Текст документа больше { $limit } МБ. Разделите его.
document-status = Сервис ответил { $status }. Повторите позже.
document-unreachable = Сервис недоступен ({ $cause }). Повторите позже.
document-lost = Подключённый документ «{ $title }» не удалось перечитать, и его копия устарела. { $reason }

## Import and export

import-progress = Импорт: { $done } из { $total }
import-summary = Импорт в «{ $project }»: новых { $added }, обновлено { $updated }, без изменений { $unchanged }.
import-note = • { $path }: { $why }
import-both-changed = изменён и здесь, и в хабе (#{ $id }), поэтому оставлена версия хаба. Сделайте их одинаковыми или верните версию страницы и повторите импорт
import-updated = обновлено #{ $id }
import-broken-front = импортирован, но шапка осталась текстом: в ней неверный YAML
import-skip-deep = пропущен: вложен глубже { $limit } папок
import-skip-escapes = пропущен: ведёт за пределы папки
import-skip-kind = пропущен: это не Markdown, не текст, не CSV, не картинка и не PDF
import-skip-large = пропущен: страница вмещает { $page } КБ, файл — { $file } МБ
import-skip-not-text = пропущен: это не текст в UTF-8. Пересохраните его
import-skip-unreadable = пропущен: не читается ({ $cause })
import-bad-zip = Этот ZIP не читается ({ $cause }). Упакуйте его заново, без пароля.
import-many-files = Файлов больше { $limit }, поэтому ничего не импортировано. Импортируйте по частям.
import-too-large = После распаковки больше { $limit } МБ, поэтому ничего не импортировано. Импортируйте по частям.
import-no-source = По пути { $path } ничего нет. Укажите папку, ZIP или файл Markdown.
export-not-empty = Папка { $path } не пуста, а я ничего не перезаписываю. Укажите новую.
export-summary = Выгружено в { $path }: { $count }.
cli-kb = Импорт и экспорт базы знаний
cli-kb-import = Импортировать папку или ZIP с Markdown и создать проект, если его нет
cli-kb-export = Выгрузить проект в Markdown: в папку или в .zip
cli-mcp = Инструменты MCP проекта через стандартный ввод и вывод
cli-mcp-url = Адрес хаба, если он не на этой машине
cli-mcp-no-key = Укажите в ADJUTANT_MCP_KEY ключ от команды «adjutant key create --project NAME --role reader».
cli-mcp-failed = Не удаётся использовать { $address }: { $cause }. Проверьте, что хаб запущен и что ключ от этого проекта.

## The web view

web-kb-act = { $act ->
    [new] { $is_task ->
        [yes] Новая задача
       *[no] Новая
    }
    [deleted] Удаление
   *[changed] { $is_task ->
        [yes] Задача
       *[no] Правка
    }
}
web-kb-task = Задача, { $stage }
web-kb-place = { $is_top ->
    [yes] { $is_task ->
        [yes] без страницы
       *[no] верхний уровень
    }
   *[no] «{ $title }»
}
web-kb-put = Место: { $place }
web-kb-moved = Перенос: { $from } → { $to }
web-kb-renamed = Прежнее название: «{ $title }»
web-kb-tags = Теги: { $tags }
web-kb-status = Статус: { $from } → { $to }
web-kb-needs = Принимается вместе с: { $titles }
web-kb-merged = Объединено с более поздней чужой правкой, она сохранится
web-kb-edited = Исправлено при проверке
web-kb-left-out = Не принято
web-kb-stale = Устарело, принять нельзя: { $why }. Попросите агента переделать.
web-kb-breaks = Сломает ссылки (страниц: { $count }): { $titles }
web-kb-secret = Это похоже на настоящий пароль или ключ. Храните здесь только ссылку на менеджер паролей.
