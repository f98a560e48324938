ALTER TABLE teams ADD COLUMN tickets TEXT NOT NULL DEFAULT '{}';
ALTER TABLE teams ADD COLUMN leader BYTEA;
ALTER TABLE teams ADD COLUMN archived BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE links ADD COLUMN team TEXT;
ALTER TABLE rooms ADD COLUMN busy BOOLEAN NOT NULL DEFAULT FALSE;
CREATE INDEX busy_rooms ON rooms (workspace_id) WHERE busy;

-- The lock on its conversation guards this row.
CREATE TABLE tickets (
    id BYTEA PRIMARY KEY REFERENCES conversations,
    workspace_id BYTEA NOT NULL,
    team TEXT NOT NULL,
    number BIGINT NOT NULL,
    title TEXT NOT NULL,
    description TEXT NOT NULL,
    status TEXT NOT NULL,
    assignee TEXT NOT NULL,
    -- This and the customer's conversation may have been erased since.
    parent BYTEA,
    origin BYTEA,
    -- The customer, with whom it is erased.
    identity_id BYTEA,
    pointed TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX tickets_by_status ON tickets (workspace_id, status, id);
CREATE INDEX tickets_by_team ON tickets (workspace_id, team, status, id);
CREATE INDEX tickets_by_assignee ON tickets (workspace_id, assignee, status, id);
CREATE INDEX tickets_by_parent ON tickets (parent) WHERE parent IS NOT NULL;
CREATE INDEX tickets_by_identity ON tickets (identity_id) WHERE identity_id IS NOT NULL;

CREATE TABLE ticket_words (
    workspace_id BYTEA NOT NULL,
    word TEXT NOT NULL,
    ticket_id BYTEA NOT NULL,
    PRIMARY KEY (workspace_id, word, ticket_id)
) CLUSTERED;

CREATE TABLE ticket_counters (
    workspace_id BYTEA NOT NULL,
    team TEXT NOT NULL,
    issued BIGINT NOT NULL,
    PRIMARY KEY (workspace_id, team)
) CLUSTERED;

-- Every number that was ever given out.
CREATE TABLE ticket_numbers (
    workspace_id BYTEA NOT NULL,
    team TEXT NOT NULL,
    number BIGINT NOT NULL,
    ticket_id BYTEA NOT NULL,
    PRIMARY KEY (workspace_id, team, number)
) CLUSTERED;

-- Every identifier that a team has had.
CREATE TABLE team_identifiers (
    workspace_id BYTEA NOT NULL,
    identifier TEXT NOT NULL,
    team TEXT NOT NULL,
    PRIMARY KEY (workspace_id, identifier)
) CLUSTERED;

CREATE TABLE team_people (
    workspace_id BYTEA NOT NULL,
    team TEXT NOT NULL,
    person_id BYTEA NOT NULL,
    role TEXT NOT NULL,
    PRIMARY KEY (workspace_id, team, person_id)
) CLUSTERED;

CREATE TABLE presence (
    workspace_id BYTEA NOT NULL,
    person_id BYTEA NOT NULL,
    seen_at BIGINT NOT NULL,
    PRIMARY KEY (workspace_id, person_id)
) CLUSTERED;

UPDATE teams SET tickets = '{"identifier":"TEAM' || (SELECT count(*) FROM teams other WHERE other.workspace_id = teams.workspace_id AND other.key <= teams.key) || '"}';
INSERT INTO team_identifiers SELECT workspace_id, replace(replace(tickets, '{"identifier":"', ''), '"}', ''), key FROM teams;

-- Rooms count as tests, and a list of customers' conversations must not read past every ticket.
DROP INDEX conversations_by_workspace;
CREATE INDEX conversations_by_workspace ON conversations (workspace_id, is_test, id);
