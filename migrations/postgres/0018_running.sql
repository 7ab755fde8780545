-- The running tasks are counted, and their reservations summed, without reading their rows.
DROP INDEX runs_running;
CREATE INDEX runs_running ON runs (kind, chat_id, reserved) WHERE status = 'running';
