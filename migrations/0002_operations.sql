-- For each daily limit on web chat, when it would be whole again.
CREATE TABLE rates (
    key BYTEA PRIMARY KEY,
    full_at BIGINT NOT NULL
) CLUSTERED;

CREATE TABLE backups (
    id BIGINT PRIMARY KEY CHECK (id = 1),
    due_at BIGINT,
    made_at BIGINT,
    trouble TEXT,
    -- The first owner, until they say that they have stored the recovery key.
    keeper BYTEA
);
INSERT INTO backups (id) VALUES (1);
