-- The hub's running processes. Each holds a lock for as long as it lives.
CREATE TABLE processes (
    id BIGINT PRIMARY KEY,
    started_at BIGINT NOT NULL
);

-- The process that drives a task, and the one that a computer's node is linked to. Turns are the leader's.
ALTER TABLE runs ADD COLUMN process_id BIGINT;
ALTER TABLE computers ADD COLUMN process_id BIGINT;

CREATE INDEX messages_address ON messages (address, id);
