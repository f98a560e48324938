-- These three are JSON, or `null`, but for `protected`.
ALTER TABLE teams ADD COLUMN reviewer TEXT NOT NULL DEFAULT 'null';
ALTER TABLE teams ADD COLUMN protected BOOLEAN NOT NULL DEFAULT FALSE;
ALTER TABLE teams ADD COLUMN release_request TEXT NOT NULL DEFAULT 'null';

ALTER TABLE plans ADD COLUMN author TEXT NOT NULL DEFAULT '';
ALTER TABLE plans ADD COLUMN note TEXT NOT NULL DEFAULT '';

-- Sources that an agent no longer has, which a roll-back may bring back.
CREATE TABLE retired_sources (
    workspace_id BYTEA NOT NULL REFERENCES workspaces,
    agent TEXT NOT NULL,
    id BYTEA NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (workspace_id, agent, id)
);

CREATE TABLE previews (
    id BYTEA PRIMARY KEY,
    workspace_id BYTEA NOT NULL REFERENCES workspaces,
    team TEXT NOT NULL,
    digest BYTEA NOT NULL UNIQUE,
    name TEXT NOT NULL,
    expires_at BIGINT NOT NULL
);

-- What the holder of a preview link said of a reply.
CREATE TABLE feedback (
    conversation_id BYTEA NOT NULL REFERENCES conversations,
    seq BIGINT NOT NULL,
    workspace_id BYTEA NOT NULL,
    team TEXT NOT NULL,
    author TEXT NOT NULL,
    is_good BOOLEAN NOT NULL,
    text TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (conversation_id, seq)
);
CREATE INDEX feedback_by_team ON feedback (workspace_id, team, created_at);

-- A case, or its result, that came from a conversation is erased with it.
CREATE TABLE cases (
    id BYTEA PRIMARY KEY,
    workspace_id BYTEA NOT NULL REFERENCES workspaces,
    team TEXT NOT NULL,
    name TEXT NOT NULL,
    conversation_id BYTEA REFERENCES conversations,
    body TEXT NOT NULL,
    UNIQUE (workspace_id, team, name)
);
CREATE INDEX cases_by_conversation ON cases (conversation_id) WHERE conversation_id IS NOT NULL;

CREATE TABLE replays (
    id BYTEA PRIMARY KEY,
    workspace_id BYTEA NOT NULL REFERENCES workspaces,
    team TEXT NOT NULL,
    -- Production's and the draft's.
    plans TEXT NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX replays_by_team ON replays (workspace_id, team, id);

CREATE TABLE replay_results (
    replay_id BYTEA NOT NULL REFERENCES replays,
    position BIGINT NOT NULL,
    conversation_id BYTEA REFERENCES conversations,
    -- The worst come first.
    rank BIGINT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (replay_id, position)
);
CREATE INDEX replay_results_by_rank ON replay_results (replay_id, rank, position);
CREATE INDEX replay_results_by_conversation ON replay_results (conversation_id) WHERE conversation_id IS NOT NULL;

-- Its key gains the release.
ALTER TABLE usage RENAME TO usage_without_releases;
CREATE TABLE usage (
    workspace_id BYTEA NOT NULL REFERENCES workspaces,
    day BIGINT NOT NULL,
    responder TEXT NOT NULL,
    channel TEXT NOT NULL,
    agent TEXT NOT NULL,
    model TEXT NOT NULL,
    is_specialist BOOLEAN NOT NULL,
    answers BIGINT NOT NULL,
    hand_offs BIGINT NOT NULL,
    fallbacks BIGINT NOT NULL,
    limits_met BIGINT NOT NULL,
    duration_ms BIGINT NOT NULL,
    input_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    cached_tokens BIGINT NOT NULL,
    cache_written_tokens BIGINT NOT NULL,
    whatsapp_messages BIGINT NOT NULL,
    resolved BIGINT NOT NULL,
    resolved_alone BIGINT NOT NULL,
    replied BIGINT NOT NULL,
    first_reply_ms BIGINT NOT NULL,
    ratings BIGINT NOT NULL,
    good_ratings BIGINT NOT NULL,
    -- The number of the plan that answered a customer, or 0.
    plan BIGINT NOT NULL,
    PRIMARY KEY (workspace_id, day, responder, channel, agent, model, is_specialist, plan)
) CLUSTERED;
INSERT INTO usage SELECT *, 0 FROM usage_without_releases;
DROP TABLE usage_without_releases;
