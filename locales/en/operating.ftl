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
