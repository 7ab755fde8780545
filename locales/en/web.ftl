# The web view. These are plain text, and the templates pick the attributes of `web` by name.

web =
    .accept = Accept
    .alerts = Turn on pop-ups
    .answer = Answer in the chat
    .approve = Approve
    .assignee = Waits for
    .audit = All activity
    .back = Back to the queue
    .bin = Bin
    .calm = Nothing needs you.
    .cancel = Cancel
    .children = Pages under it
    .close = Close
    .computer = Computer
    .confirm = Yes, approve
    .cost = Cost
    .day = 1 day
    .download = Download
    .earlier = Or reject with an earlier reason
    .edit = Edit
    .escalate = Escalate and pause
    .filter = Filter
    .first = First entry
    .folder = Folder
    .found = Found
    .hand_over = Hand over
    .hidden = Hidden
    .hide = Hide
    .hour = 1 hour
    .hours = 4 hours
    .in_bin = This is in the bin.
    .keys = Keys
    .last = Last entry
    .link_ready = This browser will stay signed in for 30 days.
    .linking = Linked from
    .log = Log
    .messages = Messages
    .more = Snooze, hide or hand over
    .next = Next entry
    .nothing = There is nothing here.
    .old_version = This is an earlier version.
    .on_host = On the hub’s computer, this gives a link:
    .open = Open
    .open_telegram = Get a link in Telegram
    .over = That is more than a person can weigh in a day.
    .pages = Pages
    .palette = Find a command or an entry
    .paused = work paused
    .pressing = A decision cannot wait
    .preview = Preview
    .previous = Previous entry
    .queue = Queue
    .refresh = Refresh
    .reject = Reject
    .remap = To change a key, click it and press another.
    .remedies = These rules, sent in the chat, would spare you the most:
    .rendered = As it will look
    .reset = Reset keys
    .restore = Bring back
    .revert = Revert the proposal
    .revert_says = Every change that it made is taken back, and its new pages go to the bin.
    .reverted = reverted
    .revised = The request has just changed. Read it again before you decide.
    .risk = Risk
    .save = Save
    .send_back = Reject with this reason
    .sign_in = Sign in
    .sign_in_title = Sign in to decide
    .sign_out = Sign out
    .snooze = Snooze
    .snoozed = Snoozed
    .source = Markdown
    .steps = Last steps
    .sure = This is high risk. Approve it?
    .tasks = Tasks
    .through_bot = The bot sends you a link that leads back here.
    .title = Title
    .total = In all
    .undo = Undo
    .versions = Versions
    .why_not = Why not? The agent gets your reason.
web-proposal = Proposal
web-waiting = Waiting: { $count }
web-going = Runs going: { $count }
web-made = Today: { $count } of { $ceiling }
web-spent = { $span } spent
web-old = older than a day: { $count }
web-saves = this week: { $count }
web-time = { $what ->
    [left] { $span } left
    [overdue] overdue by { $span }
    [returns] back in { $span }
   *[ago] { $span } ago
}
web-kind = { $kind ->
    [question] Question
   *[message] Message
}
web-status = { $status ->
    [approved] Approved
    [rejected] Rejected
    [answered] Answered
   *[withdrawn] Withdrawn
}
web-done = { $what ->
    [snooze] Snoozed
    [hide] Hidden
    [hand_over] Handed over
   *[escalate] Escalated
}
web-in-run = run { $run }
web-in-task = task #{ $id }, { $title }
web-task = task #{ $id }
web-undo = { $undo ->
    [yes] Can be undone
    [no] Cannot be undone
   *[unknown] May be irreversible
}
web-blocking = blocks other work
web-sure = the agent is { $share }% sure
web-grant = Also allow “{ $program }” for the rest of this task
web-type-name = This cannot be undone. Type “{ $name }” to approve.
web-no-page = There is no such page.
web-foreign = That form came from another site, so nothing was done. Open the queue and decide there.
web-stale-form = That form is out of date, so nothing was done. Open the page again.
web-link-spent = That link has been used, or is over ten minutes old. Get a new one.
web-telegram-refused = Telegram’s data did not sign you in. Get a link instead.
