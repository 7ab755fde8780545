-- Times are UTC milliseconds, money is micro-dollars, and JSON is text.

CREATE TABLE facts (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE people (
    id INTEGER PRIMARY KEY,
    telegram_id BIGINT UNIQUE,
    name TEXT NOT NULL,
    role TEXT NOT NULL,
    may_act BOOLEAN NOT NULL DEFAULT FALSE,
    language TEXT NOT NULL,
    language_chosen BOOLEAN NOT NULL DEFAULT FALSE,
    zone TEXT NOT NULL,
    quiet TEXT NOT NULL,
    habits TEXT NOT NULL,
    digest_at BIGINT NOT NULL,
    unreachable BOOLEAN NOT NULL DEFAULT FALSE,
    removed BOOLEAN NOT NULL DEFAULT FALSE,
    created_at BIGINT NOT NULL
);
CREATE INDEX people_digest ON people (digest_at) WHERE NOT removed;

-- With no inviter, it is the link that pairs the first owner.
CREATE TABLE invites (
    token_hash TEXT PRIMARY KEY,
    role TEXT NOT NULL,
    invited_by BIGINT REFERENCES people (id),
    created_at BIGINT NOT NULL
);

-- What has been said once and is not to be repeated before `until_at`.
CREATE TABLE said (
    subject TEXT PRIMARY KEY,
    until_at BIGINT NOT NULL
);

-- The payload is kept only for an update that could not be handled.
CREATE TABLE updates (
    bot BIGINT NOT NULL,
    id BIGINT NOT NULL,
    payload TEXT,
    error TEXT,
    received_at BIGINT NOT NULL,
    PRIMARY KEY (bot, id)
);

-- What a model sees: the summary, then the steps after (summed_run, summed_step).
CREATE TABLE threads (
    id INTEGER PRIMARY KEY,
    summary TEXT NOT NULL DEFAULT '',
    summed_run BIGINT NOT NULL DEFAULT 0,
    summed_step BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE chats (
    id INTEGER PRIMARY KEY,
    person_id BIGINT NOT NULL REFERENCES people (id),
    address BIGINT NOT NULL,
    topic BIGINT NOT NULL,
    thread_id BIGINT REFERENCES threads (id),
    awaited TEXT,
    news TEXT NOT NULL DEFAULT '[]',
    has_unread BOOLEAN NOT NULL DEFAULT FALSE,
    UNIQUE (person_id, address, topic)
);

-- The outbox: each row is a message as it should look now.
CREATE TABLE messages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person_id BIGINT REFERENCES people (id),
    address BIGINT NOT NULL,
    topic BIGINT NOT NULL,
    card TEXT NOT NULL,
    about TEXT,
    reply_to BIGINT,
    silent BOOLEAN NOT NULL,
    state TEXT NOT NULL,
    revision BIGINT NOT NULL DEFAULT 1,
    shown BOOLEAN NOT NULL DEFAULT FALSE,
    progress BOOLEAN NOT NULL DEFAULT FALSE,
    unasked BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX messages_pending ON messages (address, progress, unasked, id) WHERE state = 'pending';
CREATE INDEX messages_held ON messages (person_id) WHERE state = 'held';

-- The Telegram messages that a row of the outbox became.
CREATE TABLE message_parts (
    message_id BIGINT NOT NULL REFERENCES messages (id) ON DELETE CASCADE,
    part BIGINT NOT NULL,
    address BIGINT NOT NULL,
    external_id BIGINT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (message_id, part)
);
CREATE INDEX message_parts_external ON message_parts (address, external_id);

CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    chat_id BIGINT NOT NULL REFERENCES chats (id),
    thread_id BIGINT NOT NULL REFERENCES threads (id),
    root_id BIGINT REFERENCES runs (id),
    origin TEXT NOT NULL,
    reply_to BIGINT,
    draft_id BIGINT,
    status TEXT NOT NULL,
    waits_for TEXT,
    wake_at BIGINT,
    lease BIGINT NOT NULL,
    crashes BIGINT NOT NULL DEFAULT 0,
    calls_left BIGINT NOT NULL,
    trouble TEXT,
    created_at BIGINT NOT NULL,
    touched_at BIGINT NOT NULL
);
CREATE INDEX runs_active ON runs (kind, chat_id, id) WHERE status IN ('queued', 'running', 'waiting');
CREATE INDEX runs_running ON runs (kind) WHERE status = 'running';
CREATE INDEX runs_queued ON runs ((coalesce(root_id, id))) WHERE status = 'queued' AND kind = 'task';
CREATE INDEX runs_family ON runs (root_id) WHERE root_id IS NOT NULL;
CREATE INDEX runs_wake ON runs (wake_at) WHERE wake_at IS NOT NULL;

CREATE TABLE steps (
    id INTEGER PRIMARY KEY,
    thread_id BIGINT NOT NULL REFERENCES threads (id),
    run_id BIGINT NOT NULL REFERENCES runs (id),
    kind TEXT NOT NULL,
    body TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX steps_thread ON steps (thread_id, run_id, id);

-- Details that a run takes in before its next model call.
CREATE TABLE mail (
    id INTEGER PRIMARY KEY,
    run_id BIGINT NOT NULL REFERENCES runs (id),
    text TEXT NOT NULL
);
CREATE INDEX mail_run ON mail (run_id);

-- Null tokens were not reported, and a null cost is unknown.
CREATE TABLE model_calls (
    id INTEGER PRIMARY KEY,
    run_id BIGINT NOT NULL REFERENCES runs (id),
    model TEXT NOT NULL,
    outcome TEXT NOT NULL,
    input_tokens BIGINT,
    output_tokens BIGINT,
    cache_read_tokens BIGINT,
    cache_write_tokens BIGINT,
    reasoning_tokens BIGINT,
    cost BIGINT,
    duration_ms BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX model_calls_run ON model_calls (run_id);
CREATE INDEX model_calls_time ON model_calls (created_at);

CREATE TABLE memories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person_id BIGINT NOT NULL REFERENCES people (id),
    text TEXT NOT NULL,
    deleted_at BIGINT,
    created_at BIGINT NOT NULL
);
CREATE INDEX memories_person ON memories (person_id);

CREATE TABLE triggers (
    id INTEGER PRIMARY KEY,
    person_id BIGINT NOT NULL REFERENCES people (id),
    chat_id BIGINT NOT NULL REFERENCES chats (id),
    kind TEXT NOT NULL,
    text TEXT NOT NULL,
    schedule TEXT NOT NULL,
    state TEXT NOT NULL,
    next_at BIGINT,
    rings BOOLEAN NOT NULL DEFAULT FALSE,
    daily_runs BIGINT NOT NULL,
    source TEXT NOT NULL,
    muffled BOOLEAN NOT NULL DEFAULT FALSE,
    thinned BOOLEAN NOT NULL DEFAULT FALSE,
    errand TEXT,
    hook TEXT UNIQUE,
    signature TEXT,
    backlog BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL
);
CREATE INDEX triggers_next ON triggers (next_at) WHERE next_at IS NOT NULL;
CREATE INDEX triggers_person ON triggers (person_id, state);
CREATE INDEX triggers_errand ON triggers (id) WHERE errand IS NOT NULL;
CREATE INDEX triggers_review ON triggers (person_id) WHERE kind = 'review';

-- What came of each slot, and of each run that was not on the schedule.
CREATE TABLE history (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    trigger_id BIGINT NOT NULL REFERENCES triggers (id),
    slot_at BIGINT NOT NULL,
    cause TEXT NOT NULL,
    outcome TEXT NOT NULL,
    note TEXT,
    created_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX history_slot ON history (trigger_id, slot_at) WHERE cause = 'slot';
CREATE INDEX history_trigger ON history (trigger_id, slot_at);
CREATE INDEX history_time ON history (created_at);

-- What a watch or a channel knows from its last reading.
CREATE TABLE readings (
    trigger_id BIGINT PRIMARY KEY REFERENCES triggers (id),
    body TEXT NOT NULL
);

CREATE TABLE tasks (
    id INTEGER PRIMARY KEY,
    run_id BIGINT NOT NULL UNIQUE REFERENCES runs (id),
    person_id BIGINT NOT NULL REFERENCES people (id),
    parent_id BIGINT REFERENCES tasks (id),
    root_id BIGINT REFERENCES tasks (id),
    trigger_id BIGINT REFERENCES triggers (id),
    slot_at BIGINT,
    awaits_id BIGINT REFERENCES tasks (id),
    level BIGINT NOT NULL,
    starter TEXT NOT NULL,
    section TEXT NOT NULL,
    duty TEXT NOT NULL,
    turn BIGINT NOT NULL DEFAULT 1,
    last_turn BIGINT NOT NULL,
    title TEXT NOT NULL,
    goal TEXT NOT NULL,
    searched TEXT NOT NULL,
    depth TEXT NOT NULL,
    kind TEXT NOT NULL,
    background BOOLEAN NOT NULL,
    second_try BOOLEAN NOT NULL,
    line_id BIGINT,
    activity TEXT,
    news TEXT,
    unreported BOOLEAN NOT NULL DEFAULT FALSE,
    undigested BOOLEAN NOT NULL,
    has_notified BOOLEAN NOT NULL DEFAULT FALSE,
    created_at BIGINT NOT NULL
);
CREATE INDEX tasks_person ON tasks (person_id, id);
CREATE INDEX tasks_parent ON tasks (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX tasks_trigger ON tasks (trigger_id) WHERE trigger_id IS NOT NULL;
CREATE INDEX tasks_unreported ON tasks (id) WHERE unreported;
CREATE INDEX tasks_undigested ON tasks (person_id) WHERE undigested;

-- Pages that can be asked for again conditionally.
CREATE TABLE fetched_pages (
    url TEXT PRIMARY KEY,
    validators TEXT NOT NULL,
    text TEXT NOT NULL,
    fetched_at BIGINT NOT NULL
);

CREATE TABLE webhook_calls (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    trigger_id BIGINT NOT NULL REFERENCES triggers (id),
    delivery TEXT,
    payload TEXT NOT NULL,
    weight BIGINT NOT NULL,
    waiting BOOLEAN NOT NULL DEFAULT TRUE,
    task_id BIGINT REFERENCES tasks (id),
    created_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX webhook_calls_delivery ON webhook_calls (trigger_id, delivery) WHERE delivery IS NOT NULL;
CREATE INDEX webhook_calls_waiting ON webhook_calls (trigger_id, id) WHERE waiting;
CREATE INDEX webhook_calls_task ON webhook_calls (task_id) WHERE task_id IS NOT NULL;

-- `due_at` is set while the assistant is writing it, and is when the plain card goes instead.
CREATE TABLE digests (
    id INTEGER PRIMARY KEY,
    person_id BIGINT NOT NULL REFERENCES people (id),
    chat_id BIGINT NOT NULL REFERENCES chats (id),
    body TEXT NOT NULL,
    task_id BIGINT UNIQUE REFERENCES tasks (id),
    due_at BIGINT,
    created_at BIGINT NOT NULL
);
CREATE INDEX digests_person ON digests (person_id, created_at);
CREATE INDEX digests_due ON digests (due_at) WHERE due_at IS NOT NULL;

-- With no rank, the editor dropped it.
CREATE TABLE headlines (
    id INTEGER PRIMARY KEY,
    trigger_id BIGINT NOT NULL REFERENCES triggers (id),
    title TEXT NOT NULL,
    url TEXT NOT NULL,
    task_id BIGINT NOT NULL REFERENCES tasks (id),
    number BIGINT NOT NULL,
    rank BIGINT,
    digest_id BIGINT REFERENCES digests (id),
    created_at BIGINT NOT NULL
);
CREATE INDEX headlines_trigger ON headlines (trigger_id, created_at);
CREATE INDEX headlines_task ON headlines (task_id);

-- `reason` says why it was not delivered directly.
CREATE TABLE notices (
    id INTEGER PRIMARY KEY,
    person_id BIGINT NOT NULL REFERENCES people (id),
    chat_id BIGINT NOT NULL REFERENCES chats (id),
    trigger_id BIGINT REFERENCES triggers (id),
    task_id BIGINT REFERENCES tasks (id),
    topic TEXT NOT NULL,
    sameness TEXT,
    text TEXT NOT NULL,
    count BIGINT NOT NULL DEFAULT 1,
    fate TEXT NOT NULL,
    reason TEXT,
    message_id BIGINT,
    digest_id BIGINT REFERENCES digests (id),
    unread BOOLEAN NOT NULL,
    useful BOOLEAN NOT NULL DEFAULT FALSE,
    created_at BIGINT NOT NULL
);
CREATE INDEX notices_person ON notices (person_id, id);
CREATE INDEX notices_same ON notices (sameness) WHERE sameness IS NOT NULL;
CREATE INDEX notices_trigger ON notices (trigger_id, fate, created_at) WHERE trigger_id IS NOT NULL;
CREATE INDEX notices_task ON notices (task_id) WHERE task_id IS NOT NULL;
CREATE INDEX notices_waiting ON notices (person_id, reason) WHERE fate = 'waiting';
CREATE INDEX notices_unread ON notices (chat_id) WHERE unread;

-- Notices on their way to an owner's outside address.
CREATE TABLE posts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person_id BIGINT NOT NULL REFERENCES people (id),
    name TEXT NOT NULL,
    body TEXT NOT NULL,
    tries BIGINT NOT NULL DEFAULT 0,
    next_at BIGINT NOT NULL
);
CREATE INDEX posts_next ON posts (next_at);
