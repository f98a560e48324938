-- The addresses and numbers in what is held, so that it is erased with the contact whom it is about.
CREATE TABLE mentions (
    held_id BYTEA NOT NULL REFERENCES held ON DELETE CASCADE,
    handle TEXT NOT NULL,
    workspace_id BYTEA NOT NULL,
    PRIMARY KEY (held_id, handle)
) CLUSTERED;
CREATE INDEX mentions_by_handle ON mentions (workspace_id, handle);
INSERT INTO mentions SELECT id, lower(sender), workspace_id FROM held WHERE sender IS NOT NULL;
