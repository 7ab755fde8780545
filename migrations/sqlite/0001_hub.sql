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
    unreachable BOOLEAN NOT NULL DEFAULT FALSE,
    removed BOOLEAN NOT NULL DEFAULT FALSE,
    created_at BIGINT NOT NULL
);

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
    created_at BIGINT NOT NULL
);
CREATE INDEX messages_pending ON messages (address, progress, id) WHERE state = 'pending';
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
    created_at BIGINT NOT NULL
);
CREATE INDEX triggers_next ON triggers (next_at) WHERE next_at IS NOT NULL;
CREATE INDEX triggers_person ON triggers (person_id, state);

CREATE TABLE slots (
    trigger_id BIGINT NOT NULL REFERENCES triggers (id),
    slot_at BIGINT NOT NULL,
    outcome TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (trigger_id, slot_at)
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
    created_at BIGINT NOT NULL
);
CREATE INDEX tasks_person ON tasks (person_id, id);
CREATE INDEX tasks_parent ON tasks (parent_id) WHERE parent_id IS NOT NULL;
CREATE INDEX tasks_trigger ON tasks (trigger_id) WHERE trigger_id IS NOT NULL;
CREATE INDEX tasks_unreported ON tasks (id) WHERE unreported;

-- Pages that can be asked for again conditionally.
CREATE TABLE fetched_pages (
    url TEXT PRIMARY KEY,
    validators TEXT NOT NULL,
    text TEXT NOT NULL,
    fetched_at BIGINT NOT NULL
);
