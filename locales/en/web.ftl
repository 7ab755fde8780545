# The web view. These are plain text, and the templates pick the attributes of `web` by name.

web =
    .accept = Accept
    .acknowledge = Read it again
    .alerts = Turn on pop-ups
    .answer = Answer in the chat
    .approve = Approve
    .asked_at = Asked
    .assignee = Waits for
    .audit = All activity
    .back = Back to the queue
    .bin = Bin
    .binned_text = The text that goes to the bin
    .calm = Nothing needs you.
    .cancel = Cancel
    .children = Pages under it
    .close = Close
    .computer = Computer
    .confirm = Yes, approve
    .cost = Cost
    .day = 1 day
    .decided_at = Settled
    .download = Download
    .earlier = Or reject with an earlier reason
    .edit = Edit
    .edit_letter = Edit
    .escalate = Escalate and pause
    .filter = Filter
    .first = First entry
    .folder = Folder
    .formatted = Formatted
    .found = Found
    .hand_over = Hand over
    .hidden = Hidden
    .hide = Hide
    .hour = 1 hour
    .hours = 4 hours
    .in_bin = This is in the bin.
    .key = Key
    .keys = Keys
    .last = Last entry
    .lesson_begin = Record my steps as a skill
    .lesson_example = Get last month’s invoice
    .lesson_job = What does this job do?
    .lesson_note = What you type outside passwords and codes is kept in the skill.
    .lesson_steps = Recorded steps
    .lesson_undo = Take out the last step
    .letter_bcc = Bcc
    .letter_cc = Cc
    .letter_subject = Subject
    .letter_text = Text
    .letter_to = To
    .link_ready = This browser will stay signed in for 30 days.
    .linking = Linked from
    .log = Log
    .lost_from_review = Written in review, and no longer in this change
    .lost_in_redoing = Clashed with a later edit, and was left out in redoing
    .meanwhile = What was accepted meanwhile
    .messages = Messages
    .more = Snooze, hide or hand over
    .next = Next entry
    .no_difference = Nothing would change.
    .nothing = There is nothing here.
    .of = of
    .old_version = This is an earlier version.
    .on_host = On the hub’s computer, this gives a link:
    .open = Open
    .open_telegram = Get a link in Telegram
    .over = That is more than a person can weigh in a day.
    .page_accept = OK
    .page_address = The page’s address
    .page_answer = Answer
    .page_back = Back
    .page_dismiss = Cancel
    .page_done = Done
    .page_enter = Type and press Enter
    .page_lost = The page cannot be reached now. Reload this card.
    .page_needs_scripts = Turn scripts on to use this page.
    .page_note = Check the address above. Tap a field to type in it, and swipe to scroll. Passwords and codes reach no model.
    .page_picture = The page in the browser
    .page_type = Type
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
    .restore_says = Bringing it back changes today’s page like this:
    .revert = Revert the proposal
    .revert_says = Reverting makes these changes to the pages as they are now.
    .reverted = reverted
    .revised = This request has changed.
    .risk = Risk
    .run = Run
    .save = Save
    .save_letter = Save and review
    .save_secret = Save
    .secret_note = It is stored encrypted, and no model sees it.
    .send_back = Reject with this reason
    .send_letter = Send
    .settle = Both versions are in the text. Keep what you want, and delete the lines with ▼▼▼ and ▲▲▲.
    .sign_in = Sign in
    .sign_in_title = Sign in to decide
    .sign_out = Sign out
    .snooze = Snooze
    .snoozed = Snoozed
    .source = Markdown
    .steps = Last steps
    .sure = This is high risk. Approve it?
    .take_back = Take it back
    .tasks = Tasks
    .through_bot = The bot sends you a link that leads back here.
    .title = Title
    .total = In all
    .undo = Undo
    .unsent = Your reason, which was not sent
    .version_did = What this version changed
    .versions = Versions
    .why_not = Why not? The agent gets your reason.
web-proposal = Proposal
web-waiting = Waiting: { $count }
web-going = Runs going: { $count }
web-made = Today: { $count } of { $ceiling }
web-spent = { $span } spent
web-old = older than a day: { $count }
web-saves = this week: { $count }
web-restored = Put back
web-time = { $what ->
    [left] due in { $span }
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
web-grant-place = { $class ->
    [folder] Always allow this folder
   *[leak] Always allow this site
}: { $place }
web-type-name = This cannot be undone. Type “{ $name }” to approve.
web-no-page = There is no such page.
web-foreign = That form came from another site, so nothing was done. Open the queue and decide there.
web-stale-form = That form is out of date, so nothing was done. Open the page again.
web-link-spent = That link has been used, or is over ten minutes old. Get a new one.
web-telegram-refused = Telegram’s data did not sign you in. Get a link instead.
