-- The messages that people have sent, each with what it caused, so that an edit or a forward can find that.
-- `text` is kept only for what went to the model. `sent_at` is Telegram's time.
CREATE TABLE inputs (
    chat_id BIGINT NOT NULL REFERENCES chats (id),
    message_id BIGINT NOT NULL,
    digest TEXT NOT NULL,
    text TEXT NOT NULL,
    forwarded_from TEXT,
    cause TEXT,
    sent_at BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (chat_id, message_id)
);

-- Someone else's words that a reminder is about.
ALTER TABLE triggers ADD COLUMN excerpt TEXT;
