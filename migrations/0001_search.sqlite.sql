-- `scope` holds the ids of the workspace, the conversation and its channel, as words. A deleted row leaves no trace in the index.
CREATE VIRTUAL TABLE search USING fts5(words, scope, conversation_id UNINDEXED, seq UNINDEXED, tokenize = 'ascii', detail = column, columnsize = 0);
INSERT INTO search (search, rank) VALUES ('secure-delete', 1);
