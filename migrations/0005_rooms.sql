ALTER TABLE teams ADD COLUMN chat TEXT NOT NULL DEFAULT '{}';
ALTER TABLE terms ADD COLUMN assistant_model TEXT;
ALTER TABLE terms ADD COLUMN slack TEXT;
-- Encrypted.
ALTER TABLE terms ADD COLUMN slack_secrets BYTEA;

-- A conversation of staff. The lock on that guards this row and its posts.
CREATE TABLE rooms (
    conversation_id BYTEA PRIMARY KEY REFERENCES conversations,
    workspace_id BYTEA NOT NULL,
    -- NULL once it is closed.
    key TEXT,
    title TEXT NOT NULL,
    floor TEXT NOT NULL,
    UNIQUE (workspace_id, key)
);

-- What a room keeps beside a message.
CREATE TABLE posts (
    conversation_id BYTEA NOT NULL REFERENCES conversations,
    seq BIGINT NOT NULL,
    workspace_id BYTEA NOT NULL,
    -- The `seq` of its thread's first message, or 0.
    thread BIGINT NOT NULL,
    replies BIGINT NOT NULL,
    -- Its channel and `ts` in Slack, with a space between.
    slack TEXT,
    extras TEXT NOT NULL,
    PRIMARY KEY (conversation_id, seq)
) CLUSTERED;
CREATE INDEX posts_by_thread ON posts (conversation_id, thread, seq);
CREATE UNIQUE INDEX posts_in_slack ON posts (workspace_id, slack) WHERE slack IS NOT NULL;
