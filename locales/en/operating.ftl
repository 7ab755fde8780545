## Backups, upgrades and other work of whoever runs the hub.

cli-backup = Save the database and files in one ZIP, also while the hub runs
cli-restore = Put a backup in the place of the hub’s data, on SQLite or PostgreSQL
cli-score = Score the model on everyday requests
cli-completions = Print completions for a shell

database-newer = A newer version of Adjutant has used this database, so it was left untouched. Upgrade, or restore an older backup into a new database.
telegram-webhook-no-address = Webhook mode needs an HTTPS address. Set ADJUTANT_PUBLIC_URL, ADJUTANT_DOMAIN or ADJUTANT_TUNNEL, or unset ADJUTANT_TELEGRAM_MODE.
telegram-webhook-failing = Telegram cannot post to { $url } ({ $cause }). Check that it is public HTTPS on port 443, 80, 88 or 8443.

backup-made = Saved { $path }. Rows: { $rows }. Files: { $files }. It holds the hub’s secrets, so keep it private.
backup-nothing = There is no data to save yet. Check ADJUTANT_HOME and DATABASE_URL.
backup-in-the-way = { $path } exists, and is not a backup. Choose another name.
backup-inside = { $path } is in a folder that the backup holds. Choose another place.
backup-left-out = Left out { $path }: { $cause }.
backup-failed = { $path } was not saved: { $cause }. Check the folder, its permissions and the free space.
backup-daily-failed = 💾 The daily backup has failed. { $cause } I try again every hour; ADJUTANT_BACKUPS sets another folder.
backup-no-room = { $path } needs { $needed } MB free. Make room there.
backup-newer = A newer version of Adjutant made this backup. Upgrade, and restore it then.
restore-running = A hub is running on this database. Stop it, and restore then.
restore-failed = Nothing was restored from { $path }: { $cause }. Check that it is a whole file from “adjutant backup”, and that there is free space.
restore-done = Restored { $path }. Rows: { $rows }. Start the hub with “adjutant serve”.
restore-kept = What it replaced is in { $path }. Delete that once all is well.

score-miss = ✗ { $request }
    {"  "}expected: { $expected }
    {"  "}got: { $got }
score-total = { $model }: { $right } of { $total } right. English: { $english }. Russian: { $russian }.

sandbox-apparmor = The sandbox does not start ({ $cause }), so every command waits for approval. On Ubuntu 24.04 that is AppArmor. Run “sudo apt install apparmor-profiles && sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && sudo systemctl reload apparmor”, and restart the hub.
sandbox-old = This bubblewrap is too old ({ $cause }), so every command waits for approval. Install 0.5 or later, and restart the hub.
reach-funnel-denied = Tailscale does not let the hub open a funnel. Run “sudo tailscale set --operator={ $user }” once.

search-blocked = The search found nothing, and some of SearXNG’s engines did not answer ({ $engines }). Try again later, or turn on other engines in SearXNG.
search-limiter = SearXNG’s limiter turned the search away. Add the hub’s address to pass_ip in its limiter.toml.
search-quota = Brave’s search quota is spent. Wait until it starts again, or raise the plan.
search-busy = Brave is getting too many searches at once. Try again in a moment.
search-down = The search service is failing ({ $status }). Try again later.

## Moving in from OpenClaw

cli-import = Move in from another program
cli-import-openclaw = Show what would be taken from OpenClaw’s folder: memory, persona, skills, MCP servers, the model and schedules
cli-import-apply = Take it
openclaw-no-folder = { $path } has no openclaw.json. Give OpenClaw’s own folder, which is usually ~/.openclaw.
openclaw-include = OpenClaw’s settings include { $path }, which is missing or includes itself. Mend that, and try again.
openclaw-taken = { $is_applied ->
    [yes] Taken:
   *[no] Would be taken:
}
openclaw-present = Here already:
openclaw-left = Left:
openclaw-row = {"  "}{ $thing }
openclaw-explained = { $thing } — { $why }
openclaw-nothing-new = There is nothing new to take.
openclaw-blank = it has only the template’s text.
openclaw-next = { $is_applied ->
    [yes] Start the hub, or restart it. Schedules are paused: stop OpenClaw, and turn them on in /schedule.
   *[no] Nothing has been changed. Add --apply to take it.
}
openclaw-thing = { $thing ->
    [persona] the persona in SOUL.md
    [name] the name { $name }
    [facts] facts for /memory: { $name }
    [notes] daily notes, as pages in /kb: { $name }
    [schedule] the schedule “{ $name }”
    [skill] the skill { $name }
    [model] the model { $name }
    [fallback] the fallback model { $name }
    [server] the MCP server { $name }
    [key] keys written in { $name }
    [agent] the agent { $name }
    [channel] the channel { $name }
    [settings] the settings under “{ $name }”
    [workspace] the workspace { $name }
    [file] { $name } in the workspace
   *[conversations] past conversations
}
openclaw-no-workspace = it is missing, with the memory and the persona. Copy it into OpenClaw’s folder, and run this again.
openclaw-stays = they stay in OpenClaw’s folder.
openclaw-its-own = only OpenClaw has a use for that.
openclaw-has-own = the hub has its own, which stays.
openclaw-turned-off = it is turned off there.
openclaw-cut = only its first { $limit } characters fit. Edit them in /agents.
openclaw-key-in-text = no model is shown a key. Save each with “adjutant secret set NAME”.
openclaw-skill-keys = it needs { $names }. Save each with “adjutant secret set NAME”.
openclaw-other-agent = only the default agent moves. Make another with /agents.
openclaw-other-file = not memory or a skill. To keep it as a page, use “adjutant kb import”.
openclaw-channel = { $is_telegram ->
    [yes] two programs cannot share a bot. Stop OpenClaw, and give the token to “adjutant setup”.
   *[no] the hub speaks only through Telegram.
}
openclaw-job-command = it runs a command or a script. Ask for it in the chat, or put it in cron under “adjutant run”.
openclaw-job-timing = the hub has no such timing. Ask for it again in the chat.
openclaw-job-zone = { $when }, in your zone, { $own }. It was in { $other }: change the time, or send /settings timezone { $other }.
openclaw-one-fallback = the hub has one fallback, beside its main model.
openclaw-provider = the hub does not know its provider. Choose a model with “adjutant setup”.
openclaw-no-key = it has no API key there, and a subscription’s sign-in cannot be moved. Run “adjutant setup”.
openclaw-without = without { $names }, which the hub does not have.
openclaw-sse = it uses the older SSE transport. If it has a newer address, send /connect mcp and that.
openclaw-sign-in = it needs a sign-in. Send /connect mcp and its address.
