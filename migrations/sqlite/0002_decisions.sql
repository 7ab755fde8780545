-- The hub's own assistant is the first row. An external agent belongs to whoever made its key.
CREATE TABLE agents (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    folded TEXT NOT NULL UNIQUE,
    owner_id BIGINT REFERENCES people (id),
    external BOOLEAN NOT NULL,
    seen_at BIGINT,
    beat_ms BIGINT,
    created_at BIGINT NOT NULL
);
INSERT INTO agents (name, folded, external, created_at) VALUES ('Adjutant', 'adjutant', FALSE, 0);

CREATE TABLE agent_keys (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent_id BIGINT NOT NULL REFERENCES agents (id),
    token_hash TEXT NOT NULL UNIQUE,
    ending TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

-- `name` is the agent's own id for the run.
CREATE TABLE reported_runs (
    id INTEGER PRIMARY KEY,
    agent_id BIGINT NOT NULL REFERENCES agents (id),
    name TEXT NOT NULL,
    title TEXT NOT NULL,
    status TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    touched_at BIGINT NOT NULL,
    UNIQUE (agent_id, name)
);
CREATE INDEX reported_runs_going ON reported_runs (agent_id) WHERE status = 'running';

CREATE TABLE reported_steps (
    id INTEGER PRIMARY KEY,
    run_id BIGINT NOT NULL REFERENCES reported_runs (id),
    name TEXT NOT NULL,
    title TEXT,
    model TEXT,
    input_tokens BIGINT,
    output_tokens BIGINT,
    cost BIGINT,
    created_at BIGINT NOT NULL,
    UNIQUE (run_id, name)
);

-- An agent is paused while it has a row here: for one person's work, or with no person for all of it.
CREATE TABLE holds (
    agent_id BIGINT NOT NULL REFERENCES agents (id),
    cause TEXT NOT NULL,
    person_id BIGINT REFERENCES people (id),
    PRIMARY KEY (cause, agent_id)
);

CREATE TABLE logins (
    token_hash TEXT PRIMARY KEY,
    person_id BIGINT NOT NULL REFERENCES people (id),
    page TEXT NOT NULL,
    by_host BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    token_hash TEXT NOT NULL UNIQUE,
    person_id BIGINT NOT NULL REFERENCES people (id),
    client TEXT NOT NULL,
    by_host BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL
);

-- The terms that differ from the defaults. Scope 0 is the hub, and any other an agent's id.
CREATE TABLE policies (
    scope BIGINT PRIMARY KEY,
    terms TEXT NOT NULL
);

-- Operations that have earned automatic approval. One that is revoked counts its approvals anew.
CREATE TABLE earned (
    id INTEGER PRIMARY KEY,
    operation TEXT NOT NULL UNIQUE,
    agent_id BIGINT NOT NULL REFERENCES agents (id),
    label TEXT NOT NULL,
    revoked BOOLEAN NOT NULL,
    after_id BIGINT NOT NULL
);

-- What has been spent under each cap: micro-dollars, or tokens of unknown price.
CREATE TABLE spending (
    purse TEXT PRIMARY KEY,
    amount BIGINT NOT NULL
);

-- `sameness` finds a repeat, `content` tells it from a revision, and `operation` is what is learned or refused again.
-- `changed` grows with every write, so that an open page can tell that it is stale.
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    agent_id BIGINT NOT NULL REFERENCES agents (id),
    person_id BIGINT NOT NULL REFERENCES people (id),
    chat_id BIGINT REFERENCES chats (id),
    run_id BIGINT REFERENCES runs (id),
    family_id BIGINT REFERENCES runs (id),
    task_id BIGINT REFERENCES tasks (id),
    kind TEXT NOT NULL,
    tier TEXT NOT NULL,
    matter TEXT NOT NULL,
    searched TEXT NOT NULL,
    sameness TEXT NOT NULL,
    content TEXT NOT NULL,
    operation TEXT,
    rule TEXT,
    count BIGINT NOT NULL DEFAULT 1,
    revision BIGINT NOT NULL DEFAULT 1,
    status TEXT NOT NULL,
    deadline BIGINT,
    overdue BOOLEAN NOT NULL DEFAULT FALSE,
    snoozed_until BIGINT,
    escalated BOOLEAN NOT NULL DEFAULT FALSE,
    wake_at BIGINT,
    place BIGINT NOT NULL DEFAULT 0,
    granted TEXT,
    reason TEXT,
    folded_reason TEXT,
    answer TEXT,
    decided_by BIGINT REFERENCES people (id),
    decided_at BIGINT,
    spent_ms BIGINT NOT NULL DEFAULT 0,
    changed BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL
);
CREATE INDEX decisions_queue ON decisions (status, snoozed_until, tier DESC, place, id, person_id, created_at, overdue);
CREATE INDEX decisions_agent ON decisions (agent_id, status, created_at);
CREATE INDEX decisions_same ON decisions (agent_id, sameness, status);
CREATE INDEX decisions_operation ON decisions (operation, status) WHERE operation IS NOT NULL;
CREATE INDEX decisions_run ON decisions (run_id) WHERE run_id IS NOT NULL;
CREATE INDEX decisions_family ON decisions (family_id) WHERE family_id IS NOT NULL;
CREATE INDEX decisions_reason ON decisions (agent_id, folded_reason) WHERE folded_reason IS NOT NULL;
CREATE INDEX decisions_decided ON decisions (decided_at) WHERE decided_at IS NOT NULL;
CREATE INDEX decisions_wake ON decisions (wake_at) WHERE wake_at IS NOT NULL;
CREATE INDEX decisions_changed ON decisions (changed);

-- Rows are only ever added. `person_id` is who acted, or for whom an agent did.
CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    person_id BIGINT REFERENCES people (id),
    actor TEXT NOT NULL,
    entrance TEXT NOT NULL,
    client TEXT NOT NULL,
    act TEXT NOT NULL,
    detail TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX audit_person ON audit (person_id, id);

-- The estimated cost of the model call in flight.
ALTER TABLE runs ADD COLUMN reserved BIGINT NOT NULL DEFAULT 0;
-- What a run and its subtasks have read, and whether its goal was written by one that had read both.
ALTER TABLE runs ADD COLUMN read_private BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE runs ADD COLUMN read_outside BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE runs ADD COLUMN born_exposed BOOLEAN NOT NULL DEFAULT FALSE;

ALTER TABLE triggers ADD COLUMN reviewed BOOLEAN NOT NULL DEFAULT FALSE;

ALTER TABLE notices ADD COLUMN agent_id BIGINT REFERENCES agents (id);
ALTER TABLE notices ADD COLUMN decision_id BIGINT REFERENCES decisions (id);
CREATE INDEX notices_agent ON notices (agent_id, fate, created_at) WHERE agent_id IS NOT NULL;
CREATE INDEX notices_decision ON notices (decision_id) WHERE decision_id IS NOT NULL;
CREATE INDEX messages_about ON messages (about) WHERE about IS NOT NULL;
