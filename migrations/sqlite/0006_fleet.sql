CREATE TABLE fleets (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    folded TEXT NOT NULL UNIQUE
);

CREATE TABLE fleet_members (
    fleet_id BIGINT NOT NULL REFERENCES fleets (id) ON DELETE CASCADE,
    agent_id BIGINT NOT NULL REFERENCES agents (id),
    PRIMARY KEY (agent_id, fleet_id)
);

-- Sums of the recorded calls and ended runs, by the hub's day and, for the last two days, by the hour.
CREATE TABLE ledger (
    hourly BOOLEAN NOT NULL,
    slot BIGINT NOT NULL,
    agent_id BIGINT NOT NULL,
    computer_id BIGINT NOT NULL,
    kind TEXT NOT NULL,
    model TEXT NOT NULL,
    calls BIGINT NOT NULL,
    cost BIGINT NOT NULL,
    tokens BIGINT NOT NULL,
    unpriced BIGINT NOT NULL,
    unpriced_tokens BIGINT NOT NULL,
    done BIGINT NOT NULL,
    failed BIGINT NOT NULL,
    PRIMARY KEY (hourly, slot, agent_id, computer_id, kind, model)
);

-- Runs that a freeze holds.
CREATE TABLE frozen (
    run_id BIGINT PRIMARY KEY REFERENCES runs (id)
);

-- An agent became stuck or offline, or came back.
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    agent_id BIGINT NOT NULL REFERENCES agents (id),
    state TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX events_time ON events (created_at);

CREATE TABLE incidents (
    id INTEGER PRIMARY KEY,
    reason TEXT NOT NULL,
    safe BOOLEAN NOT NULL DEFAULT FALSE,
    created_at BIGINT NOT NULL,
    ended_at BIGINT
);
CREATE INDEX incidents_open ON incidents (safe) WHERE ended_at IS NULL;

-- Containers that are to be stopped or restarted. A chat hears of its own once each has an outcome.
CREATE TABLE container_orders (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent_id BIGINT NOT NULL REFERENCES agents (id),
    chat_id BIGINT NOT NULL REFERENCES chats (id),
    restarts BOOLEAN NOT NULL,
    begun BOOLEAN NOT NULL DEFAULT FALSE,
    outcome TEXT
);

CREATE TABLE saved_views (
    person_id BIGINT NOT NULL REFERENCES people (id),
    name TEXT NOT NULL,
    view TEXT NOT NULL,
    PRIMARY KEY (person_id, name)
);

-- `signal` is what its last report said that it was doing. `alarm` is the trouble that has been told and has not passed.
ALTER TABLE agents ADD COLUMN progress_at BIGINT;
ALTER TABLE agents ADD COLUMN signal TEXT;
ALTER TABLE agents ADD COLUMN idle_since BIGINT;
ALTER TABLE agents ADD COLUMN container TEXT;
ALTER TABLE agents ADD COLUMN alarm TEXT;
ALTER TABLE agents ADD COLUMN alarm_at BIGINT;
ALTER TABLE agents ADD COLUMN restarted_at BIGINT;
ALTER TABLE agents ADD COLUMN quarantined BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX holds_agent ON holds (agent_id);

-- Queued runs start by `precedence`, and then by age.
ALTER TABLE runs ADD COLUMN precedence BIGINT NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN ended_at BIGINT;
DROP INDEX runs_queued;
CREATE INDEX runs_queued ON runs (precedence, (coalesce(root_id, id))) WHERE status = 'queued' AND kind = 'task';
CREATE INDEX runs_agent ON runs (agent_id, id);
CREATE INDEX runs_ended ON runs (status, ended_at) WHERE ended_at IS NOT NULL;
CREATE INDEX tasks_time ON tasks (created_at);

ALTER TABLE reported_runs ADD COLUMN computer_id BIGINT NOT NULL DEFAULT -1;
ALTER TABLE reported_runs ADD COLUMN ended_at BIGINT;
CREATE INDEX reported_runs_time ON reported_runs (created_at);
CREATE INDEX reported_runs_agent ON reported_runs (agent_id, created_at);
CREATE INDEX reported_runs_ended ON reported_runs (status, ended_at) WHERE ended_at IS NOT NULL;
ALTER TABLE reported_steps ADD COLUMN cached_tokens BIGINT;
ALTER TABLE reported_steps ADD COLUMN duration_ms BIGINT;
ALTER TABLE reported_steps ADD COLUMN error TEXT;
