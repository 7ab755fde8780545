-- `facts` is what its node last reported. `code_hash` is of the one-time code with which it joins.
CREATE TABLE computers (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    folded TEXT NOT NULL UNIQUE,
    presence TEXT NOT NULL,
    since BIGINT NOT NULL,
    facts TEXT NOT NULL,
    key_hash TEXT UNIQUE,
    code_hash TEXT UNIQUE,
    invited_at BIGINT NOT NULL
);

CREATE TABLE rules (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    work TEXT NOT NULL,
    destination TEXT NOT NULL
);

-- Those that were learned from a task. The others are folders.
CREATE TABLE skills (
    name TEXT PRIMARY KEY,
    description TEXT NOT NULL,
    body TEXT NOT NULL
);

-- Files that people have sent. Their bytes are in the data folder.
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    chat_id BIGINT NOT NULL REFERENCES chats (id),
    blob TEXT NOT NULL
);

-- The files that a run was given. A task's are `placed` once they are in its workspace.
CREATE TABLE handed (
    run_id BIGINT NOT NULL REFERENCES runs (id),
    file_id BIGINT NOT NULL REFERENCES files (id),
    placed BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (run_id, file_id)
);

-- Messages that make one input, until their files are read. More may join until `due_at`.
CREATE TABLE parcels (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id BIGINT NOT NULL REFERENCES chats (id),
    parts TEXT NOT NULL,
    due_at BIGINT,
    tries BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX parcels_chat ON parcels (chat_id, id);

-- With these a task's coding engine reaches the knowledge tools, until the task ends.
CREATE TABLE task_keys (
    token_hash TEXT PRIMARY KEY,
    task_id BIGINT NOT NULL REFERENCES tasks (id)
);

ALTER TABLE agents ADD COLUMN profile TEXT NOT NULL DEFAULT '{}';
ALTER TABLE agents ADD COLUMN retired BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX agents_own ON agents (id) WHERE NOT external AND NOT retired;
ALTER TABLE chats ADD COLUMN agent_id BIGINT NOT NULL DEFAULT 1;
ALTER TABLE triggers ADD COLUMN destination TEXT NOT NULL DEFAULT '{}';

-- Computer 0 is the hub. Runs of one `lane` share an engine on a computer. `session` is a coding engine's.
ALTER TABLE runs ADD COLUMN agent_id BIGINT NOT NULL DEFAULT 1;
ALTER TABLE runs ADD COLUMN computer_id BIGINT NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN lane TEXT;
ALTER TABLE runs ADD COLUMN session TEXT;
ALTER TABLE tasks ADD COLUMN route TEXT NOT NULL DEFAULT '{}';
