-- Work that has failed, by its kind and row. It is left alone until `retry_at`, and then `job` is enqueued again.
CREATE TABLE failures (
    kind TEXT NOT NULL,
    row_id BIGINT NOT NULL,
    tries BIGINT NOT NULL,
    retry_at BIGINT NOT NULL,
    job TEXT,
    cause TEXT NOT NULL,
    PRIMARY KEY (kind, row_id)
);

-- An update that failed is pending until it has been tried again.
ALTER TABLE updates ADD COLUMN is_pending BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX updates_pending ON updates (id) WHERE is_pending;

CREATE INDEX messages_queued ON messages (id) WHERE state = 'queued';
CREATE INDEX runs_queued_in_chat ON runs (chat_id, precedence, (coalesce(root_id, id))) WHERE status = 'queued' AND kind = 'task';
CREATE INDEX webhook_calls_kept ON webhook_calls (trigger_id, id, weight) WHERE NOT waiting AND weight > 0;

-- What a model is shown of an input once the outside text in it has left the context, as a JSON string.
ALTER TABLE steps ADD COLUMN stand_in TEXT;
UPDATE steps SET stand_in = '""' WHERE kind = 'input' AND EXISTS (
    SELECT 1 FROM runs WHERE runs.id = steps.run_id AND runs.kind = 'turn' AND read_outside
        AND (origin <> '"person"' OR steps.body LIKE '%[In reply to %' OR steps.body LIKE '%[file %'));
