CREATE TABLE search (
    rowid BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    workspace_id BYTEA NOT NULL,
    conversation_id BYTEA NOT NULL REFERENCES conversations,
    seq BIGINT NOT NULL,
    words TSVECTOR NOT NULL
);
CREATE INDEX search_by_words ON search USING GIN (words);
CREATE INDEX search_by_conversation ON search (conversation_id);
