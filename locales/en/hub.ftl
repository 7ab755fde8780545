# Messages are Markdown. Arguments arrive escaped, so none may stand inside backticks.
# A yes-or-no argument selects with [yes] and [no].

as-is = { $text }
numbered = { $number }\. { $text }

## First steps

start =
    I am Adjutant. Talk to me, and I do the work on the side. Try:
    • Compare three laptops under $1,000
    • Remind me tomorrow at 9:30 to call the bank
    • On weekdays at 8:30 send me the weather in Berlin
    /help lists the commands.
start-zone =
    { $zone }
    Is that right? If not, send your city, an offset such as UTC+3, or a name such as Europe/Berlin.
help =
    Write as you would to a person. Anything with several steps becomes a task.

    /task *what* starts a task at once
    /tasks lists tasks; add a word to search, or #12 to open one
    /goal *aim* has me work at it turn after turn; also pause, resume, clear

    /remind *when what* sets a reminder
    /schedule *when what* has me do something on a schedule; alone, it lists everything set
    /watch *address condition* follows a page, a price or a feed
    /webhook *instruction* gives an address for other programs to call
    /channels *topic addresses* collects news for the digest

    /connect adds your mail, calendars, MCP servers and keys
    /browser *address* signs you in to a site; /teach *address* lets you show a job there
    /lists shows your lists and logs; to add to one, just tell me
    /find *words* searches what we have said
    /kb opens the knowledge base; add words to search it
    /decisions lists what waits for your approval; /login opens the web view
    /policies sets what may happen unasked, and spending caps
    /agents makes agents and gives keys to outside ones; /talk chooses who answers here
    /computers adds other machines; /rules says which work goes where
    /skills lists what the agents know; /audit shows who did what

    /fleet shows how all agents are doing, and leads to /costs, /runs and the rest
    /incident, /pause, /freeze and /stopall are for emergencies
    /inbox shows what has come, and what was held back
    /digest sends what is waiting now
    /memory shows what I remember; add a fact to keep it
    /new starts the conversation afresh
    /stop ends the answer being written
    /settings changes the time zone, language, quiet hours and how much you hear
    /people invites and removes people

    Reply to a task’s line to add a detail, or with “cancel” to stop it.
menu = { $command ->
    [task] Start a task
    [tasks] See the tasks
    [remind] Set a reminder
    [schedule] Reminders and schedules
    [watch] Watch a page or a price
    [decisions] What waits for your approval
    [inbox] What has come
    [new] Start afresh
    [settings] Time zone, language, notices
   *[help] What I can do
}
command-unknown = There is no command /{ $name }. See /help.

## Conversation

conversation-new = Starting afresh. Tasks, reminders and memory stay as they are.
conversation-stopped = { $stopped ->
    [yes] Stopped.
   *[no] I am not writing anything. To cancel a task, open /tasks.
}
input-failed = Something went wrong on my side, and nothing was changed. Please try again.
input-not-text = I cannot read that. Send text, a voice note, a photo or a document.
input-unreadable = I could not read that message. Please send it again as plain text.
turns-too-many = Too many messages are waiting for me. Send this one, and any after it, again when I have answered.
edit-too-late = I have already acted on that message, and an edit does not undo it. Send the change as a new message.
edit-not-understood = I could not read one clear time in that edit, so nothing has changed. Edit it again, with a time that is still to come.
file-undelivered = I could not send { $name } ({ $cause }). Ask for it again, smaller or in parts.
message-undelivered = One of my messages could not be sent. Look in /inbox and /tasks, or ask again.
private-only = That is private. Ask me in a direct chat.
owners-only = Only an owner can do that. Ask one of them.
stranger = This is a private assistant. Ask its owner for an invitation.

## Buttons

button-back = Back
button-cancel = Cancel
button-cancel-task = Cancel the task
button-clear-search = Clear search
button-delete = Delete
button-done = Done
button-grant = { $may ->
    [yes] Take away acting tools
   *[no] Grant acting tools
}
button-i-meant = I meant { $when }
button-invite = { $role ->
    [owner] Invite an owner
   *[member] Invite a member
}
button-manage-schedules = Manage schedules
button-memory = Memory
button-messages = Messages
button-open = Open
button-parent = Parent task
button-raise = Raise to { $runs }
button-remove = Remove
button-retry = Retry
button-ring = Ring anyway
button-search = Search
button-skip = Skip
button-snooze = { $minutes ->
    [60] Snooze 1 h
    [1440] Snooze 1 day
   *[other] Snooze { $minutes } min
}
button-start-task = { $background ->
    [yes] Start in the background
   *[no] Start
}
button-tool-calls = Tool calls
button-turn-off = Turn off
button-turn-on = Turn on
button-undo = Undo
button-zone-right = Yes, that is right
button-not-yours = That button is someone else’s. Send your own request.
button-stale = That button is out of date. Send the command again.

## People

first-owner = Owner
people-list = **People: { $total }**
people-no-bot = Invitations need Telegram. Run “adjutant setup” to connect a bot.
person-row = { $name } · { $role ->
    [owner] owner
   *[member] member
}
person-acts = { $may ->
    [yes] Their tasks may use tools that act, such as writing files and running commands.
   *[no] Their tasks can only read.
}
person-invite =
    Pass this link on. It lets one person in as { $role ->
        [owner] an owner, who sees and manages everything,
       *[member] a member,
    } and works for { $days } days.
    { $link }
person-confirm = Remove { $name }? Their tasks stop and their schedules are turned off. Type the name to confirm.
person-removed = { $confirmed ->
    [yes] { $name } is removed.
   *[no] That is not the name, so { $name } stays. To try again, open /people.
}
person-appointed = This owner is named in ADJUTANT_OWNERS. Take them out of that setting and restart the hub first.
person-gone = That person has been removed. See /people.

## Memory

memory-list = { $total ->
    [0] I remember nothing yet. Say “remember that…”, or send /memory and a fact.
   *[other] **What I remember: { $total }**
}
memory-receipt = { $kept ->
    [yes] Remembered
   *[no] Forgotten
}: { $text }
memory-corrected =
    Remembered: { $text }
    Before: { $earlier }
memory-forgotten = Forgotten: { $text }{ $count ->
    [0] {""}
    [one] {" "}(and 1 message about it)
   *[other] {" "}(and { $count } messages about it)
}
memory-restored = I remember it again.
recall-nothing-to-forget = Nothing that I keep has all of these words. Look it up with /find, and name it as it stands there.
recall-forget-too-much = More than { $limit } messages have these words. Name it more exactly.
recall-row = { $kind ->
    [said] 🗣
    [fact] 📌
    [attached] 📎
   *[other] 💬
} { $date }: { $text }
memory-confirm =
    Forget this?
    { $text }
memory-length = A fact takes from 1 to { $limit } characters. Put it more briefly.
memory-unknown = There is no such fact. See /memory.

## Settings

settings = **Settings**
settings-unknown = There is no such setting. Send /settings to see them.
setting-name = { $name ->
    [timezone] Time zone
    [language] Language
    [quiet] Quiet hours
    [digest] Digest times
    [notices] Notices an hour
    [volume] Volume
    [outside] Outside address
    [engine] Tasks for each engine
   *[tasks] Tasks at once
}
setting-hint = { $name ->
    [timezone] Send a city, an offset such as UTC+3, or a name such as Europe/Berlin.
    [language] Choose English or Russian.
    [quiet] Send hours such as 22:00-07:00, or “off”.
    [digest] Send up to six times, such as 09:00, 19:00.
    [volume] Calm sends only what you asked for. Normal adds failures, and detailed adds changes of state.
    [outside] Send an https:// address to which notices are also posted, or “off”.
   *[number] Send a number from 1 to { $most }.
}
setting-unreadable = I cannot use “{ $value }”. { $hint }
setting-timezone = Time zone: { $zone }, where it is now { $time }
setting-language = Language: { language-name }
setting-quiet = Quiet hours: { $hours }
setting-quiet-off = Quiet hours: off
setting-tasks = Tasks at once: { $count }
setting-moved = { $count ->
    [one] 1 recurring schedule has moved, and keeps its local time.
   *[other] { $count } recurring schedules have moved, and keep their local times.
}
language-name = { $language ->
    [ru] Русский
   *[en] English
}

## Tasks

form-goal = What should the task do?
form-title = What shall I call it?
form-how = Agent: { $agent }. Shall it run in the background? Then it works unattended, and asks only if it cannot go on.
form-dropped = No task was started.
task-started = { $is_over ->
    [yes] Task
   *[no] Task started
}: { $title }
task-asleep = 💤 until { $until }
task-replaced = A later run has taken the place of task #{ $id }. Run it now from /schedule.
folder-changed = 📝 **Changed in { $path }**: { $files } { $files ->
    [one] file
   *[other] files
}, +{ $added } −{ $removed }
task-line = { $who } · #{ $id }{ $background ->
    [yes] {" "}· background
   *[no] {""}
} · { $status }
task-state = { $state ->
    [outside] ⏳ waiting for something outside
    [stuck] 🟠 stuck
    [queued] ⏳ queued
    [running] ⚙️ working
    [answer] ❓ waiting for an answer
    [subtask] ⏳ waiting for a subtask
    [model] ⏳ waiting for the model
    [paused] ⏸ paused
    [decision] 🔐 waiting for approval
    [overdue] ⏸ paused until you decide
    [hold] ⏸ on hold
    [cap] ⏸ paused at a spending cap
    [computer] ⏳ waiting for its computer
    [restart] ⏳ resuming after a crash
    [done] ✅ finished
    [cancelled] 🚫 cancelled
    [sleep] 💤 waiting for its time
   *[failed] ⚠️ failed
}
task-activity = { $tool ->
    [web_search] 🔎 Searching: { $subject }
    [run_command] ⚙️ Running: { $subject }
    [send_file] 📎 Sending { $subject }
    [remote] 🔧 Using { $subject }
    [write_file] ✏️ Writing { $subject }
    [edit_file] ✏️ Editing { $subject }
    [recall] 🔎 Looking back: { $subject }
    [search_mail] 📧 Searching mail: { $subject }
    [send_mail] 📧 Writing: { $subject }
    [create_event] 📅 Adding { $subject }
    [browser] 🌐 Browsing { $subject }
   *[read] 📖 Reading { $subject }
}
task-done = **Done: { $title }**
task-failed = **Failed: { $title }**
task-asks = **Task #{ $id } asks** · { $title }
task-reply-to-answer = Reply to this message to answer.
task-told = { $told ->
    [answered] Task #{ $id } has the answer
    [reopened] Task #{ $id } carries on with
   *[passed] Passed to task #{ $id }
}: { $text }
task-cancelled = Task #{ $id } cancelled: { $title }
task-row = **#{ $id } { $title }**
task-about = { $status } · { $who } · { $starter ->
    [agent] by the assistant for { $name }
    [task] by a task for { $name }
    [trigger] on schedule for { $name }
   *[person] by { $name }
}{ $background ->
    [yes] {" "}· background
   *[no] {""}
}
task-facts = Started { $started } · { $depth ->
    [quick] quick
    [deep] deep
   *[balanced] balanced
} · { $kind ->
    [code] code
    [analysis] analysis
    [text] text
    [search] search
   *[errand] errand
}
task-parent = Part of #{ $id } { $title }
task-goal =
    {"**Goal**"}
    { $goal }
task-result = **Result**
task-question = **Question** (reply to answer)
task-reason = **Why it failed**
task-log = **Task #{ $id }, { $calls ->
    [yes] tool calls
   *[no] messages
}: { $total }**
task-log-in = → { $text }
task-log-out = ← { $text }
task-log-call =
    {"**"}{ $tool }** { $arguments }
    ↳ { $result }
task-empty = Say what the task should do.
task-over = Task #{ $id } has already ended. See /tasks.
task-still-going = Task #{ $id } is still going. Wait for it, or cancel it first.
task-too-deep = Subtasks nest at most { $limit } deep. Do this part yourself.
task-too-many = { $limit } tasks are already unfinished. Wait, or cancel some in /tasks.
task-unknown = There is no task #{ $id }. See /tasks.
tasks-heading = **Tasks** · { $active } active
tasks-shown = { $section } · { $filter }: { $total }
tasks-search = Search: { $text }
tasks-search-ask = What shall I look for in titles and goals?
tasks-section = { $section ->
    [channels] Channels
    [schedules] Schedules
   *[work] Work
}
tasks-filter = { $filter ->
    [active] Active
    [waiting] Waiting
    [done] Done
    [failed] Failed
   *[all] All
}
usage = { $calls ->
    [one] 1 model call
   *[other] { $calls } model calls
} · { $tokens } · { $cost }
tokens = { $shown } { $count ->
    [one] token
   *[other] tokens
}
tokens-unknown = tokens unknown
cost-partly = at least { $cost }
cost-unknown = cost unknown

## Models

failure-no-model = No model is connected. To connect one, run “adjutant setup” on the hub’s machine, or set ADJUTANT_MODEL, and restart the hub. Reminders and commands work without it.
failure-steps = I reached the limit of steps before finishing. Ask me to go on, or ask for less at once.
failure-repeating = I kept repeating the same step, so I stopped. Try putting it another way.
failure-crashing = This step kept bringing the hub down, so I gave it up. Check the hub’s log, then try again.
failure-broken = Something kept going wrong on my side at this step, so I gave it up. Try again; the hub’s log has the cause.
job-set-aside = ⚠️ A fault on my side keeps me from { $job ->
    [fire] running “{ $name }” (#{ $id })
    [trigger] checking “{ $name }” (#{ $id })
    [report] bringing you the result of “{ $name }” (#{ $id })
    [digest] writing your digest
    [plain_digest] sending your digest
    [notice] sending you a notice
    [deadline] following up entry #{ $id } of the queue
    [proposal] telling you of proposal #{ $id }
    [connection] working with your connection
    [recheck] checking your connection
   *[other] one piece of work ({ $job } { $id })
}. Everything else goes on, and I try it again every five minutes. The hub’s log has the cause.
job-unreadable = { $job ->
    [deadline] ⚠️ Entry #{ $id } of the queue is damaged, so I have withdrawn it. Have its agent ask again.
   *[other] ⚠️ “{ $name }” (#{ $id }) is damaged, so I have removed it. Please set it again.
}
failure-silent = The model gave no answer. Please try again.
failure-too-long = The model kept running into its length limit before it had an answer. Ask for less at once.
answer-cut = ✂️ Cut here by the model’s length limit. Ask for the rest, or for less at once.
answer-unbacked = ⚠️ Nothing was set or saved just now. If you need that, ask again, or use /remind or /memory.
answer-slow = The model has not answered yet, and I am still waiting. /stop ends this.
failure-still = The model is still unavailable: { $kind ->
    [bad_key] its key is refused
    [quota] its quota or credit is spent
    [not_found] nothing answers at its address
    [no_such_model] the provider has no such model
    [unverified] the provider wants your organisation verified
   *[unsuitable] it cannot be used here
}. “adjutant doctor” says how to mend that.
cap-members = all members
model-fault = { $kind ->
    [unreachable] The model cannot be reached ({ $detail }). Check the network or, for a server of your own, that it is running at { $setting }_URL.
    [busy] The model is overloaded, or called too often ({ $detail }). Try again in a few minutes.
    [broke_off] The model kept breaking off ({ $detail }). Please try again.
    [overflow] This does not fit in the model’s context or your plan’s limit ({ $detail }). Send /new, or set { $setting }_CONTEXT to its real size.
    [bad_key] The model’s key is missing or was refused. Put a valid one in { $key } and restart the hub.
    [quota] The model’s quota or credit is spent ({ $detail }). Top up with the provider, or change { $setting }.
    [not_found] No model API answers at that address ({ $detail }). Check { $setting }_URL.
    [no_such_model] The model in { $setting } is misspelt or retired ({ $detail }). Run “adjutant setup” to choose one that the provider has, or for Ollama “ollama pull”.
    [unverified] The provider serves this model only to verified organisations. Verify yours in the provider’s settings, or choose another model in { $setting }.
    [blocked] The model or its provider’s filter declined this ({ $detail }). Put it another way; if that fails too, send /new.
    [unsuitable] This model cannot be used ({ $detail }). Choose another in { $setting }, or another provider.
   *[refused] The provider did not accept the request ({ $detail }). Send /new; if it happens again, run “adjutant doctor”.
}
model-fell-back = { $reason } Until then I use the fallback model.

## Tools

tool-arguments = the arguments are wrong: { $cause }. Correct them and call again.
tool-tried-twice = this has been tried twice. Tell the person what was tried and what would help.
workspace-failed = “{ $path }” cannot be used: { $cause }.{ $is_astray ->
    [yes] {" "}Use a relative path inside the workspace, or ask for the folder with open_folder.
   *[no] {""}
}
workspace-large = A file holds at most { $limit } MB. Split it.
fetch-bad-address = That is not a web address. Give one that starts with http:// or https://.
fetch-local = { $place } is a local or private address. To allow it, add it to ADJUTANT_ALLOW_LOCAL.
fetch-failed = { $place } cannot be reached ({ $cause }). Check the address, or try later.
fetch-status = The site answered { $status }. Check the address, or try another source.
fetch-slow = The page took more than { $seconds } seconds. Try later, or try another source.
fetch-large = The page is larger than { $limit } MB. Try a smaller one.
fetch-deep = The page nests more than { $limit } levels deep. Try another source.
fetch-redirects = The address redirects more than { $limit } times. Try the final address.
fetch-not-text = That is { $kind }, not text. Try a page with the same content.
fetch-empty = The page has no text. Try another source.
search-failed = The search service gave no results ({ $status }). { $searxng ->
    [yes] Check ADJUTANT_SEARXNG_URL, and that SearXNG allows the json format.
   *[no] Check BRAVE_API_KEY.
}

## Dates

weekday = { $day ->
    [1] Monday
    [2] Tuesday
    [3] Wednesday
    [4] Thursday
    [5] Friday
    [6] Saturday
   *[7] Sunday
}
weekdays = { weekday }
day-and-month = { $day } { $month ->
    [1] January
    [2] February
    [3] March
    [4] April
    [5] May
    [6] June
    [7] July
    [8] August
    [9] September
    [10] October
    [11] November
   *[12] December
}
moment = { $weekday }, { $date }{ $year }, { $time }
date-with-year = { $date } { $year }
schedule-once = Once
schedule-minutes = { $count ->
    [1] Every minute
   *[other] Every { $count } minutes
}
schedule-hours = { $count ->
    [1] Every hour
   *[other] Every { $count } hours
}
schedule-calendar = { $days } at { $times }
schedule-all-day = { $days } · { $interval }
schedule-within-hours = { $days } · { $interval } from { $from } to { $to }
schedule-many-times = { $days }, { $count } times between { $from } and { $to }
schedule-ending = { $schedule }, { $end }
schedule-until = until { $date }{ $is_whole_day ->
    [yes] {" "}inclusive
   *[no] , { $time }
}
schedule-until-done = until you press Done
schedule-count = { $count ->
    [one] once
   *[other] { $count } times in all
}
schedule-ends-first = That schedule ends before it first comes due. Name a later end.
schedule-done-is-reminders = Only a reminder can repeat until Done. Give this one a last day or a count.
days-listed = On { $dates } and so on,
days-in-months = { $days } (only in { $months })
in-month = { $month ->
    [1] January
    [2] February
    [3] March
    [4] April
    [5] May
    [6] June
    [7] July
    [8] August
    [9] September
    [10] October
    [11] November
   *[12] December
}
days-every = { $count ->
    [1] Every day
   *[other] Every { $count } days
}
days-weeks = Every { $count } weeks
days-working = On weekdays
days-weekend = At weekends
days-of-week = Every { $days }
days-last = On the last day of each month
days-of-month = On day { $days } of each month
days-nth = On the { $nth ->
    [1] first
    [2] second
    [3] third
    [4] fourth
   *[5] last
} { weekday } of each month
days-yearly = Every year on { $date }

## Reminders and schedules

remind-help =
    Say when and what:
    /remind in 20 minutes check the oven
    /remind tomorrow at 9:30 call the bank
    /remind on weekdays at 18:00 water the plants
reminder = ⏰ { $text }
reminder-of-message = this message
reminder-late = Late: it was due on { $when }.
reminder-done = ✓ Done
reminder-done-for-good = ✓ Done. I will not remind you again.
reminder-snoozed = Snoozed until { $when }.
on-schedule = _on schedule, { $time }{ $late ->
    [yes] , late
   *[no] {""}
}_
trigger-receipt = { trigger-kind } { $state ->
    [off] turned off
    [deleted] deleted
    [finished] over
   *[on] { $is_edit ->
        [yes] changed
       *[no] set
    }
}: { $text }
trigger-kind = { $kind ->
    [run] Schedule
    [watch] Watch
    [webhook] Webhook
    [review] Review
    [channel] Channel
    [mail] Mail watch
    [meetings] Meeting alert
   *[reminder] Reminder
}
trigger-repeats = { $schedule }. Next: { $next }
trigger-idle = { $schedule } · { $state ->
    [off] off
    [deleted] deleted
   *[finished] over
}
trigger-hour-chosen = You named no exact time, so I chose this one.
trigger-quiet = { $rings ->
    [yes] That is in your quiet hours, and it will ring anyway.
   *[no] That is in your quiet hours, so it will be soundless.
}
trigger-needs-model = It needs a model, and none is connected. Run “adjutant setup” before then.
trigger-list = **Reminders, schedules and watches: { $total }**
trigger-help = Try: /remind in 20 minutes check the oven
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
trigger-confirm = Delete “{ $text }”?
trigger-limit = “{ $text }” has used its { $runs } runs a day. { $waits ->
    [yes] Further calls wait
   *[no] Further runs are skipped
} unless you raise the limit.
trigger-raised = The limit is now { $runs } a day.
schedule-past = { $when } is in the past. Name a later time, such as 21:30 for the evening.
schedule-long = That is longer than { $limit } characters. Put it more briefly.
schedule-too-many = You already have { $limit } reminders and schedules. Delete some in /schedule.
schedule-unknown = There is no such reminder or schedule. See /schedule.
doubt-no-time = When? For example: “in 20 minutes” or “tomorrow at 9:30”.
doubt-no-text = About what? Send the time and the text together: “remind me at 18:00 to call Anna”.
doubt-either = Which do you mean: { $one } or { $other }?
doubt-no-such-date = There is no such date. When do you mean?
doubt-weekday = { $date } is a { $weekday }. Which day do you mean?
doubt-stray = I cannot tell whether “{ $words }” is part of the time or of the text. Put the whole time first: “remind me tomorrow at 9:30 to call the bank”.
doubt-not-one = That does not look like one reminder. Send each by itself: “remind me at 18:00 to call Anna”.
doubt-unclear = I cannot make a schedule of that. When? For example: “tomorrow at 9:30” or “on weekdays at 18:00”.

## Managing triggers

button-address = Address
button-discuss = Discuss
button-edit = Edit
button-history = History
button-less-often = Less often
button-manage = Manage
button-read = Read
button-run-now = Run now
button-test = Test
button-unmuffle = Send its notices at once
button-useful = Useful
nothing-changed = Nothing was changed.
type-the-name = This cannot be undone. Type the name to confirm.
not-the-name = That is not the name, so { $name } stays.
and-more = …and { $count } more
schedule-on-call = When it is called
trigger-unnamed = { $kind ->
    [review] Day review
    [mail] New letters
    [meetings] Your meetings
   *[other] { trigger-kind } { $id }
}
trigger-is-check = I write only when there is something to say.
trigger-digest-only = Its notices go to the digest.
trigger-busy = It is running now. Try again when it has finished.
trigger-cannot-run = That cannot be done with this one. See its card in /schedule.
trigger-must-repeat = This needs a schedule that repeats, such as “every 2 hours”.
trigger-started = Started.
trigger-skipped = A run of “{ $text }” was skipped: the one before it is still going.
trigger-not-started =
    {"**"}{ trigger-kind } not started:** { $name }
    { $reason }
trigger-edit = Editing “{ $name }”. { $kind ->
    [watch] Send a new condition, address or interval.
    [webhook] Send a new instruction, or “-” to have payloads forwarded as they are.
    [review] Send its new times, such as “on weekdays at 11:00”.
    [channel] Send a new topic, a new schedule, or all of its sources.
    [mail] Send the letters to look for, as “from anna@example.com”, or a new condition.
    [meetings] Send how long before, such as “15 minutes”.
   *[other] Send a new time, a new text, or both.
}
trigger-discuss = What would you like to know or change about “{ $name }”?
trigger-note = 📌 { $number }\. { $text }
trigger-noted = { $kept ->
    [yes] From now on, for “{ $name }”
   *[no] No longer, for “{ $name }”
}: { $text }
trigger-note-limit = A note takes up to { $chars } characters, and a schedule keeps { $count }. Put it more briefly, or take some out on its card in /schedule.
trigger-note-needs-agent = No agent runs this one, so a note would change nothing. Change its text or its time instead.
trigger-unchanged = It is like that already, so nothing was changed.
history-heading = **History of “{ $name }”: { $total }**
history-row = { $when } · { $outcome ->
    [ran] ran
    [pending] in progress
    [busy] skipped, the run before was still going
    [limit] skipped, daily limit
    [offline] did not start, its computer was offline
    [missed] missed, the hub was off
    [unchanged] nothing new
    [changed] something new
    [unreadable] could not be read
    [replaced] not done, it was still waiting for you at the next run
    [failed] failed
    [cancelled] cancelled
    [answer] waiting for your answer
    [decision] waiting for your approval
   *[forwarded] forwarded
}{ $late ->
    [yes] , late
   *[no] {""}
}{ $by_hand ->
    [yes] , by hand
   *[no] {""}
}
history-noted = { $row } · { $note }
history-more-missed = also missed after it: { $count }{ $at_least ->
    [yes] {" "}or more
   *[no] {""}
}
check-signed = _{ $name }_
check-nothing = “{ $name }” found nothing to report.
notice-useful = ✓ Marked useful
review-heading = **Loose ends**
review-task = • Task #{ $id } “{ $title }” has been like this for hours: { $state }
review-unseen = • { $is_reminder ->
    [yes] A reminder that you have not acted on
   *[no] A failure that you have not seen
}: { $text }

## Watches

watch-list = **Watches: { $total }**
watch-help =
    Give an address, and what to wait for:
    /watch shop.example/kettle price below 500
    /watch shop.example/kettle back in stock
    /watch example.com/jobs “Rust” appears every 2 hours
    /watch example.com/feed.xml new items
watch-change = Any change
watch-price-change = Any change of price
watch-below = Below { $limit }
watch-above = Above { $limit }
watch-at-most = { $limit } or less
watch-at-least = { $limit } or more
watch-price-drop = The price drops
watch-sign-in = The page asks to sign in. Do that with /browser and its address, and add “signed in” to the watch.
watch-in-stock = In stock
watch-appears = “{ $text }” appears
watch-disappears = “{ $text }” disappears
watch-new-items = New items
watch-judged = When it changes, I judge: { $words }
watch-in-browser = { $condition }, { $is_signed_in ->
    [yes] signed in as you
   *[no] in the browser
}
watch-signed-in-group = A watch in a group cannot use your sign-in. Make it in our private chat.
watch-part = { $condition }, in { $part }
watch-now = Now: { $reading }{ $holds ->
    [yes] . That already meets the condition; I will write when it next does.
   *[no] {""}
}
watch-moved = { $before } → { $after }
watch-alert = { $is_alert ->
    [yes] 🔔 **{ $condition }**
   *[no] 👁 Changed
} · { $link }
watch-unjudged = 👁 { $link } has changed, and the model could not judge it
watch-failing = I cannot read { $name } any more, and keep trying. { $reason }
watch-recovered = I can read { $name } again.
watch-unreadable = I cannot read { $name }. { $reason }
watch-bad-selector = “{ $part }” is not a valid CSS selector or JSON path. Check it, and put it in backticks if it has spaces.
watch-no-match = Nothing on the page matches { $part }. Check the selector or path.
watch-not-json = The answer is not valid JSON. Check the address.
watch-no-price = I found no price there. Point me to it with a selector, such as “.price below 500”.
watch-no-stock = The page does not say whether it is in stock. Watch for words instead, such as “Add to cart” appears.
watch-currency = The price there is in { $found }, not { $wanted }. Give the limit in { $found }.
watch-error-page = The site shows an error page. Check the address, or try later.
fetch-blocked = The site blocks automatic reading. Try its feed, or another source.
reading-stock = { $in_stock ->
    [yes] in stock
   *[no] out of stock
}
reading-line = “{ $line }”
reading-absent = not on the page
reading-lines = { $count } lines, from “{ $first }”
reading-items = { $count } { $count ->
    [one] item
   *[other] items
}
feed-broken = The feed is broken ({ $cause }). Check the address.
feed-none = I found no feed or headlines there. Give the address of the site’s feed.

## Webhooks

button-make-secret = Make one for me
button-more = Show more
button-no-signature = No signature
button-rotate = Change the address
button-signature = Signature
scheme = { $scheme ->
    [github] GitHub
    [gitlab] GitLab
    [stripe] Stripe
   *[standard] Standard Webhooks
}
webhook-does = { $forwards ->
    [yes] I forward each payload as it is.
   *[no] I read each payload, and write only when there is something to say.
}
webhook-address = POST to this address, and keep it secret.{ $is_local ->
    [yes] {" "}It works only on the hub’s machine; set ADJUTANT_PUBLIC_URL for others.
   *[no] {""}
}
webhook-no-model = No model is connected, so payloads are forwarded as they are.
webhook-signed = Calls must be signed: { $scheme }.
webhook-which-scheme = Who signs the calls?
webhook-send-secret = Send the signing secret. No model sees it.
webhook-secret = Give the sender this signing secret:
webhook-bad-secret = That is not a secret of this kind. Copy it again, and press Signature.
webhook-confirm-rotate = Change the address? The old one stops working at once.
webhook-called = 🔗 **{ $name }**
webhook-expired = This payload is no longer kept.

## Channels

channel-list = **Channels: { $total }**
channel-help =
    Give a topic and its feeds or pages:
    /channels Rust blog.rust-lang.org/feed.xml this-week-in-rust.org/rss.xml
    To import a list of feeds, send me the OPML file or its address.
channel-sources = { $count } { $count ->
    [one] source
   *[other] sources
}
channel-collected = { $count ->
    [0] No new headlines.
    [one] 1 new headline. Read it in /channels.
   *[other] { $count } new headlines. Read them in /channels.
}
channel-headlines = **{ $topic }** · headlines: { $total }
channel-source-failed = { $name }: { $reason }
channel-failing = A source of “{ $topic }” keeps failing. { $problem }
channel-too-many = A channel has at most { $limit } sources. Split them between topics.
opml-size = A list can have at most { $feeds } feeds in { $folders } folders. Import it in parts.
opml-alone = It is a list of feeds. Send its address alone, after /channels.
file-large = The file is larger than { $limit } MB. Send a smaller one.
file-not-downloaded = Telegram did not give me the file. Please send it again.

## Goals

button-pause = Pause
button-resume = Resume
goal-set = Goal: { $title }
goal-line = { $line } · { $turn }
goal-turn = turn { $turn } of { $last }
goal-none = This chat has no goal. Set one: /goal find a two-room flat in Riga under €900
goal-paused = **Goal paused: { $title }**
goal-resumed = Goal resumed for { $turns } more turns: { $title }
goal-cleared = Goal cleared: { $title }
goal-reached = **Goal reached: { $title }**
goal-progress = **So far**

## Notices, the inbox and digests

button-behind = Behind the scenes
button-collect = Collect now
button-task = Its task
button-lane = { $lane ->
    [digest] To the digest
    [muted] Mute
   *[direct] As usual
}
button-restore-topic = { $topic }: as usual
topic = { $topic ->
    [reminder] Reminders
    [report] Reports
    [alert] Watches’ alerts
    [webhook] Webhook payloads
    [check] Checks’ notices
    [review] Day reviews
    [decision] Decisions
    [agent] Agents stuck or offline
    [spending] Spending warnings
    [failure] Failures
    [state] Changes of state
   *[result] Results
}
topic-critical = { $topic ->
    [risk] High-risk decisions cannot be put off: their time runs out in minutes.
    [question] Questions cannot be put off: a task stands still until it is answered.
   *[alarm] Alarms about quota and billing cannot be put off: nothing works until they are dealt with.
}
volume = { $volume ->
    [calm] Calm
    [detailed] Detailed
   *[normal] Normal
}
setting-digest = Digest times: { $times }
setting-notices = Urgent notices an hour from one trigger: { $count }
setting-volume = Volume: { $volume }
setting-outside = Outside address: at { $host }
setting-outside-off = Outside address: none
setting-lane = { $topic }: { $lane ->
    [digest] go to the digest
    [muted] muted
   *[direct] come as usual
}
outside-secret = Posts are signed as Standard Webhooks, with this secret:
outside-by-hand = the person sets this themselves, with /settings outside and the address.
outside-failed = Notices are not reaching your outside address. { $reason }
inbox-heading =
    {"**Inbox**"} · { $unread } unread
    Next digest: { $next } · { $waiting } { $waiting ->
        [one] item
       *[other] items
    }
inbox-waiting = **Waiting for you: { $total }**
inbox-question = #{ $id } { $title }: { $question }
inbox-list = { $behind ->
    [yes] **Behind the scenes: { $total }**
   *[no] **Everything: { $total }**
}
inbox-day = _{ $weekday }, { $date }_
inbox-why = {" "}· _{ $reason ->
    [digest] sent to the digest
    [silent] silent
    [quiet] quiet hours
    [limit] hourly limit
    [off] trigger off
    [muted] muted
    [volume] below your volume
   *[repeat] repeat
}_
digest-heading = **{ $part ->
    [morning] Morning
    [afternoon] Afternoon
   *[evening] Evening
} digest**
digest-nothing = Nothing is waiting. Headlines are in /channels.
digest-questions = **Waiting for your answer** (/inbox)
digest-question = • { $title }: { $question }
digest-upcoming = **Coming up**
digest-reminder = • { $is_today ->
    [yes] { $time }
   *[no] Tomorrow, { $time }
} { $text }
digest-notices = **Notices** (/inbox)
digest-work = **Work done**
digest-work-row = • { $title }{ $runs ->
    [1] {""}
   *[other] {" "}×{ $runs }
}{ $failed ->
    [0] {""}
   *[other] , { $failed } failed
}
digest-spent = Spent since the last digest: { $cost }
digest-spent-outside = Spent by external agents since the last digest: { $cost }
digest-sources = **Sources**

## The command line. These are plain text.

cli-about = A hub for AI agents that lives in Telegram
cli-serve = Run the hub
cli-chat = Chat in this terminal
cli-setup = Connect a Telegram bot and a model
cli-doctor = Check each setting and connection
cli-failed = Adjutant stopped: { $cause }. Run “adjutant doctor” to find the cause.
chat-welcome = Try “remind me in 1 minute to stretch”, or /help. Type a number to choose a button. Ctrl+D leaves.
serve-pair = Open this link in Telegram to become the owner. It works once: { $link }
serve-bot = Serving @{ $name } in Telegram.
serve-no-token = Telegram is not connected. Run “adjutant setup”, or set TELEGRAM_BOT_TOKEN. “adjutant chat” works without it.
serve-twice = Another hub is already running on this database. Stop it first, or talk to it with “adjutant chat”.
setup-offer = Connect Telegram and a model now? Otherwise you chat in this terminal. (y/N)
setup-token = The bot’s token, from @BotFather in Telegram. It is hidden as you paste it. Enter skips this.
setup-not-a-token = That is not a bot’s token, which looks like 123456789:AAE…. Copy it again from @BotFather.
setup-provider =
    Where does the model run? Enter skips this.
      1. Anthropic (Claude)
      2. OpenAI (GPT)
      3. Google (Gemini)
      4. OpenRouter
      5. Ollama on this computer
      6. Another OpenAI-compatible server, such as llama.cpp
    Type a number, an address, or another provider’s name, such as deepseek, groq or mistral.
setup-provider-unknown = That is not a number from 1 to 6, an address or a provider that I know. The model’s own name comes later.
setup-model = Which model? Type its number or name{ $more ->
    [0] {""}
   *[other] , or part of a name to search the other { $more }
}. Any prices are for a million tokens in and out. Enter goes back.
setup-model-unlisted = The server lists no chat models (for Ollama, run “ollama pull” first). Type a model’s name to try it. Enter goes back.
setup-no-such-model = There is no model { $name } here: it is misspelt or retired. Choose one from the list.
setup-keep = Keep this model anyway? (y/N)
setup-only-here = Links to the web view will open on this computer only.
setup-next-pair =
    Start the hub with: { $program } serve
    Then open this link in Telegram to become the owner. It works once: { $link }
setup-next-serve = Start the hub with “{ $program } serve”, and write to @{ $name } in Telegram.
setup-next-chat = Telegram is not connected. To talk in this terminal, run: { $program } chat
setup-url = Its address, such as http://127.0.0.1:8080/v1
setup-key = The key. It is hidden as you paste it. Press Enter if none is needed, or if it is already in the provider’s usual variable.
setup-bad-key = The key is missing or was refused. Copy it again from the provider’s site.
setup-unreachable = Nothing answers at { $address } ({ $cause }). Start the server, or check the address and the network.
setup-saved = Saved in { $path }. A hub that is running takes this up when it is restarted.
setup-unchanged = Nothing was changed.
setup-overridden = { $name } is also set in the environment or in ./.env, which wins. Remove it there.
setting-wrong = { $name } is missing or not valid. Set it like this: { $name }={ $example }
setting-provider = { $name } names the provider “{ $provider }”, which I do not know. Check the spelling, or give the model’s name alone and its OpenAI-compatible address in { $name }_URL.
setting-unknown = Warning: { $name } is not a setting, and is ignored. Check its spelling.
env-line-wrong = Line { $line } of { $path } cannot be read. Write it as NAME=value, and put a value with spaces in quotes.
file-unusable = { $path } cannot be used: { $cause }. Check the file and its permissions.
home-unusable = The data folder { $path } cannot be used: { $cause }. Set ADJUTANT_HOME to a folder that you can write to.
database-unusable = The database at { $place } cannot be used: { $cause }. Check DATABASE_URL.
listen-unusable = { $address } cannot be listened on: { $cause }. Set ADJUTANT_LISTEN to a free address, such as 127.0.0.1:8421.
telegram-bad-token = Telegram refused the token. Copy it again from @BotFather into TELEGRAM_BOT_TOKEN.
telegram-conflict = Conflict: another program is polling with this bot’s token. Stop it, or give this hub its own TELEGRAM_BOT_TOKEN.
telegram-unreachable = Telegram cannot be reached ({ $cause }). Check the network and TELEGRAM_API_URL.
check-settings = Settings: data in { $home }, time zone { $zone }
check-database = Database: { $postgres ->
    [yes] PostgreSQL
   *[no] SQLite
}
check-listen = HTTP: { $address } is free
check-running = HTTP: the hub at { $address } is healthy
check-unhealthy = The running hub reports: { $problems }
check-telegram = Telegram: @{ $name }
check-model = Model: { $name } answers{ $priced ->
    [yes] {""}
   *[no] . Its price is unknown; set { $setting }_PRICE to see costs
}
check-tools = It calls tools
check-no-tools = It did not call the test tool, so it could not start tasks or use the web. Choose a model that calls tools for { $setting }; llama.cpp also needs --jinja.
check-tools-refused = It refuses the schemas of these MCP tools, so tasks go on without them: { $names }. Tell their server’s makers.
check-context = Its context holds { $size } tokens
check-context-unknown = Its context is taken to be { $size } tokens. The server reports no usage, so this could not be tested
check-context-small = Its context is smaller than { $size } tokens. Raise it on the server (-c in llama.cpp), or set { $setting }_CONTEXT to the real size.
check-context-tiny = Its context of { $size } tokens is too small for the hub’s instructions. Raise it on the server to 8,192 or more, or choose another model.
check-search = Web search works
check-speech = Transcription works
check-embeddings = Embeddings: { $name } works
check-embeddings-later = The embedding model is downloaded when it is first needed.
check-google = Google: signed in as { $account }
check-miro = Miro takes the token
check-docker = Docker answers
check-no-docker = Docker does not answer: { $cause }. To follow agents’ containers, start it or correct DOCKER_HOST.
check-no-search = Web search is off. It comes with a model of Anthropic, OpenAI, Gemini or OpenRouter; or set ADJUTANT_SEARXNG_URL or BRAVE_API_KEY.
