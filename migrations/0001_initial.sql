-- Runs on SQLite and on PostgreSQL. Ids are UUIDs in 16 bytes, times are milliseconds, JSON is text.
-- A table marked CLUSTERED is stored in the order of its key on SQLite, which saves it an index.

CREATE TABLE installation (
    id BIGINT PRIMARY KEY CHECK (id = 1),
    -- Rises with every change to any workspace's set-up.
    revision BIGINT NOT NULL,
    -- Encrypted with the secret key. A backup reads and writes these three whatever the schema's version, so they stay.
    keys BYTEA NOT NULL,
    restored_at BIGINT,
    -- The restored work has not been left to people yet.
    is_unsettled BOOLEAN NOT NULL DEFAULT FALSE
);

CREATE TABLE nodes (
    id BYTEA PRIMARY KEY,
    -- By the database's clock.
    seen_at BIGINT NOT NULL
) CLUSTERED;

CREATE TABLE workspaces (
    id BYTEA PRIMARY KEY,
    slug TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    -- The installation's revision at this workspace's last change.
    revision BIGINT NOT NULL,
    -- Set on the sample shop, to the revision at which the gateway itself last wrote it.
    sample_revision BIGINT
) CLUSTERED;

CREATE TABLE terms (
    workspace_id BYTEA PRIMARY KEY REFERENCES workspaces,
    gates TEXT NOT NULL,
    budget TEXT NOT NULL,
    inbox TEXT NOT NULL,
    embedding TEXT NOT NULL,
    toolbox TEXT NOT NULL,
    -- The toolbox's, encrypted.
    headers BYTEA NOT NULL
);

CREATE TABLE people (
    id BYTEA PRIMARY KEY,
    email TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    -- An Argon2 hash.
    password TEXT,
    -- The issuer and subject of their single sign-on.
    subject TEXT UNIQUE
) CLUSTERED;

CREATE TABLE memberships (
    person_id BYTEA NOT NULL REFERENCES people,
    workspace_id BYTEA NOT NULL REFERENCES workspaces,
    role TEXT NOT NULL,
    PRIMARY KEY (person_id, workspace_id)
) CLUSTERED;
CREATE INDEX memberships_by_workspace ON memberships (workspace_id);

CREATE TABLE sessions (
    digest BYTEA PRIMARY KEY,
    person_id BYTEA NOT NULL REFERENCES people,
    expires_at BIGINT NOT NULL
) CLUSTERED;

CREATE TABLE links (
    digest BYTEA PRIMARY KEY,
    id BYTEA NOT NULL,
    purpose TEXT NOT NULL,
    email TEXT NOT NULL,
    workspace_id BYTEA REFERENCES workspaces,
    role TEXT NOT NULL,
    made_by BYTEA REFERENCES people,
    expires_at BIGINT NOT NULL
) CLUSTERED;

-- For each thing that is limited, when its recent attempts stop counting.
CREATE TABLE throttles (
    key BYTEA PRIMARY KEY,
    ends TEXT NOT NULL,
    expires_at BIGINT NOT NULL
) CLUSTERED;

CREATE TABLE audit (
    id BYTEA PRIMARY KEY,
    workspace_id BYTEA NOT NULL REFERENCES workspaces,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    detail TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX audit_by_workspace ON audit (workspace_id, id);

CREATE TABLE tokens (
    digest BYTEA PRIMARY KEY,
    id BYTEA NOT NULL,
    workspace_id BYTEA NOT NULL REFERENCES workspaces,
    role TEXT NOT NULL,
    name TEXT NOT NULL,
    made_by BYTEA REFERENCES people,
    created_at BIGINT NOT NULL
) CLUSTERED;

CREATE TABLE providers (
    workspace_id BYTEA NOT NULL REFERENCES workspaces,
    key TEXT NOT NULL,
    settings TEXT NOT NULL,
    secrets BYTEA NOT NULL,
    PRIMARY KEY (workspace_id, key)
);

-- A passage and a source take their ids from their content, so the versions of a source share what has not changed.
CREATE TABLE passages (
    workspace_id BYTEA NOT NULL REFERENCES workspaces,
    id BYTEA NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (workspace_id, id)
);

CREATE TABLE sources (
    workspace_id BYTEA NOT NULL,
    id BYTEA NOT NULL,
    position BIGINT NOT NULL,
    passage_id BYTEA NOT NULL,
    PRIMARY KEY (workspace_id, id, position)
) CLUSTERED;

CREATE TABLE vectors (
    workspace_id BYTEA NOT NULL REFERENCES workspaces,
    model TEXT NOT NULL,
    passage_id BYTEA NOT NULL,
    vector BYTEA NOT NULL,
    PRIMARY KEY (workspace_id, model, passage_id)
);

-- The last try at reading a file or a site into an agent's knowledge.
CREATE TABLE imports (
    id BYTEA PRIMARY KEY,
    workspace_id BYTEA NOT NULL REFERENCES workspaces,
    agent TEXT NOT NULL,
    name TEXT NOT NULL,
    body TEXT NOT NULL,
    UNIQUE (workspace_id, agent, name)
);

CREATE TABLE agents (
    workspace_id BYTEA NOT NULL REFERENCES workspaces,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    model TEXT NOT NULL,
    second_model TEXT,
    instructions TEXT NOT NULL,
    active BOOLEAN NOT NULL,
    voice_only BOOLEAN NOT NULL,
    knowledge TEXT NOT NULL,
    tools TEXT NOT NULL,
    PRIMARY KEY (workspace_id, key)
);

CREATE TABLE teams (
    workspace_id BYTEA NOT NULL REFERENCES workspaces,
    key TEXT NOT NULL,
    name TEXT,
    coordinator TEXT NOT NULL,
    fallback_reply TEXT,
    hand_off_reply TEXT,
    limits TEXT NOT NULL,
    revision BIGINT NOT NULL,
    last_approved TEXT NOT NULL,
    PRIMARY KEY (workspace_id, key),
    FOREIGN KEY (workspace_id, coordinator) REFERENCES agents
);

CREATE TABLE connections (
    workspace_id BYTEA NOT NULL,
    team TEXT NOT NULL,
    position BIGINT NOT NULL CHECK (position BETWEEN 0 AND 7),
    agent TEXT NOT NULL,
    alias TEXT NOT NULL,
    hint TEXT NOT NULL,
    approved BOOLEAN NOT NULL,
    PRIMARY KEY (workspace_id, team, position),
    FOREIGN KEY (workspace_id, team) REFERENCES teams,
    FOREIGN KEY (workspace_id, agent) REFERENCES agents
);

CREATE TABLE plans (
    id BYTEA PRIMARY KEY,
    workspace_id BYTEA NOT NULL REFERENCES workspaces,
    responder TEXT NOT NULL,
    number BIGINT NOT NULL,
    body TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    UNIQUE (workspace_id, responder, number)
);

CREATE TABLE live_plans (
    workspace_id BYTEA NOT NULL,
    responder TEXT NOT NULL,
    plan_id BYTEA NOT NULL REFERENCES plans,
    PRIMARY KEY (workspace_id, responder)
) CLUSTERED;

CREATE TABLE channels (
    id BYTEA PRIMARY KEY,
    workspace_id BYTEA NOT NULL REFERENCES workspaces,
    key TEXT NOT NULL,
    kind TEXT NOT NULL,
    responder TEXT NOT NULL,
    active BOOLEAN NOT NULL,
    drafts BOOLEAN NOT NULL,
    sends_per_second BIGINT,
    disclosure TEXT,
    settings TEXT NOT NULL,
    secrets BYTEA NOT NULL,
    UNIQUE (workspace_id, key)
);

-- The node that polls a channel, or registers its webhook.
CREATE TABLE subscriptions (
    channel_id BYTEA PRIMARY KEY REFERENCES channels,
    node_id BYTEA NOT NULL REFERENCES nodes ON DELETE CASCADE
) CLUSTERED;

-- What an adapter keeps across restarts, encrypted: a mailbox's position, a renewed token.
CREATE TABLE channel_memory (
    channel_id BYTEA NOT NULL REFERENCES channels,
    key TEXT NOT NULL,
    value BYTEA NOT NULL,
    PRIMARY KEY (channel_id, key)
) CLUSTERED;

CREATE TABLE channel_troubles (
    channel_id BYTEA NOT NULL REFERENCES channels,
    side TEXT NOT NULL,
    workspace_id BYTEA NOT NULL,
    reason TEXT NOT NULL,
    since BIGINT NOT NULL,
    PRIMARY KEY (channel_id, side)
) CLUSTERED;

-- What came in and is no message to answer.
CREATE TABLE held (
    id BYTEA PRIMARY KEY,
    workspace_id BYTEA NOT NULL,
    channel_id BYTEA NOT NULL REFERENCES channels,
    -- The key of its original among the files.
    file TEXT NOT NULL UNIQUE,
    reason TEXT NOT NULL,
    sender TEXT,
    summary TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX held_by_workspace ON held (workspace_id, id);

CREATE TABLE contacts (
    id BYTEA PRIMARY KEY,
    workspace_id BYTEA NOT NULL REFERENCES workspaces,
    name TEXT,
    -- These two come from a channel that knows them, or from staff, and never from a visitor's word.
    email TEXT,
    phone TEXT,
    blocked BOOLEAN NOT NULL DEFAULT FALSE
) CLUSTERED;
-- The first holds every column, so that a search reads nothing else. The others do too, or SQLite would prefer the first to them.
CREATE INDEX contacts_by_workspace ON contacts (workspace_id, id, name, email, phone, blocked);
CREATE INDEX contacts_by_email ON contacts (email, workspace_id, id, name, phone, blocked) WHERE email IS NOT NULL;
CREATE INDEX contacts_by_phone ON contacts (phone, workspace_id, id, name, email, blocked) WHERE phone IS NOT NULL;

CREATE TABLE identities (
    id BYTEA PRIMARY KEY,
    workspace_id BYTEA NOT NULL,
    channel_id BYTEA NOT NULL REFERENCES channels,
    address TEXT NOT NULL,
    alias TEXT,
    contact_id BYTEA NOT NULL REFERENCES contacts,
    -- When they last wrote, on a platform that has a window.
    wrote_at BIGINT,
    -- As their contact is.
    blocked BOOLEAN NOT NULL DEFAULT FALSE,
    -- Where a web chat's visitor wants the replies that they miss.
    reply_email TEXT,
    UNIQUE (channel_id, address)
) CLUSTERED;
CREATE INDEX identities_by_contact ON identities (contact_id);
CREATE INDEX identities_with_email ON identities (workspace_id, reply_email) WHERE reply_email IS NOT NULL;
CREATE INDEX identities_by_alias ON identities (channel_id, alias) WHERE alias IS NOT NULL;

-- Counts the turns for one sender of mail, across all of their threads.
CREATE TABLE mail_rates (
    identity_id BYTEA PRIMARY KEY REFERENCES identities,
    ends_at BIGINT NOT NULL,
    turns BIGINT NOT NULL
) CLUSTERED;

CREATE TABLE conversations (
    id BYTEA PRIMARY KEY,
    workspace_id BYTEA NOT NULL REFERENCES workspaces,
    audience TEXT NOT NULL,
    channel_id BYTEA REFERENCES channels,
    identity_id BYTEA REFERENCES identities,
    number BIGINT NOT NULL,
    thread BIGINT NOT NULL,
    is_test BOOLEAN NOT NULL,
    created_at BIGINT NOT NULL,
    status TEXT NOT NULL,
    ends_at BIGINT,
    quiet_until BIGINT,
    limited_until BIGINT,
    consultations BIGINT NOT NULL CHECK (consultations <= 5),
    undelivered BOOLEAN NOT NULL,
    last_seq BIGINT NOT NULL,
    last_contact_seq BIGINT NOT NULL,
    covered_seq BIGINT NOT NULL,
    handed_off_seq BIGINT NOT NULL,
    window_ends_at BIGINT NOT NULL,
    window_replies BIGINT NOT NULL,
    due_at BIGINT,
    node_id BYTEA,
    fence BIGINT NOT NULL,
    turn BIGINT NOT NULL,
    turn_open BOOLEAN NOT NULL,
    context TEXT,
    assignee BYTEA,
    wake_at BIGINT,
    care TEXT NOT NULL,
    queue TEXT NOT NULL,
    rank BIGINT NOT NULL,
    UNIQUE (identity_id, number)
) CLUSTERED;
CREATE INDEX conversations_by_workspace ON conversations (workspace_id, id);
CREATE INDEX conversations_by_channel ON conversations (channel_id, id);
CREATE INDEX conversations_due ON conversations (workspace_id, due_at) WHERE due_at IS NOT NULL;
CREATE INDEX conversations_by_queue ON conversations (workspace_id, queue, rank, id, channel_id);
CREATE INDEX conversations_by_assignee ON conversations (assignee, queue) WHERE assignee IS NOT NULL;
CREATE INDEX conversations_waking ON conversations (wake_at) WHERE wake_at IS NOT NULL;

CREATE TABLE labels (
    conversation_id BYTEA NOT NULL REFERENCES conversations,
    label TEXT NOT NULL,
    workspace_id BYTEA NOT NULL,
    PRIMARY KEY (conversation_id, label)
) CLUSTERED;
CREATE INDEX labels_by_name ON labels (workspace_id, label, conversation_id);

CREATE TABLE typists (
    conversation_id BYTEA NOT NULL REFERENCES conversations,
    person_id BYTEA NOT NULL,
    ends_at BIGINT NOT NULL,
    PRIMARY KEY (conversation_id, person_id)
) CLUSTERED;

CREATE TABLE saved_replies (
    workspace_id BYTEA NOT NULL REFERENCES workspaces,
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (workspace_id, title)
);

-- Messages that the search index does not have yet, or has with other words.
CREATE TABLE unindexed (
    conversation_id BYTEA NOT NULL,
    seq BIGINT NOT NULL,
    is_changed BOOLEAN NOT NULL,
    PRIMARY KEY (conversation_id, seq)
) CLUSTERED;

CREATE TABLE messages (
    conversation_id BYTEA NOT NULL REFERENCES conversations,
    seq BIGINT NOT NULL,
    workspace_id BYTEA NOT NULL,
    author TEXT NOT NULL,
    author_id TEXT,
    private BOOLEAN NOT NULL,
    identity_id BYTEA,
    platform_id TEXT,
    digest TEXT,
    edited_at BIGINT,
    verified BOOLEAN NOT NULL,
    text TEXT NOT NULL,
    attachments TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (conversation_id, seq)
) CLUSTERED;
CREATE INDEX messages_by_platform_id ON messages (identity_id, platform_id) WHERE platform_id IS NOT NULL;

CREATE TABLE turns (
    conversation_id BYTEA NOT NULL REFERENCES conversations,
    number BIGINT NOT NULL,
    workspace_id BYTEA NOT NULL,
    plan_id BYTEA NOT NULL REFERENCES plans,
    -- How often it was cut off and resumed.
    crashes BIGINT NOT NULL,
    started_at BIGINT NOT NULL,
    duration_ms BIGINT,
    outcome TEXT,
    limit_met TEXT,
    reason TEXT,
    urgent BOOLEAN NOT NULL DEFAULT FALSE,
    reply_seq BIGINT,
    responder TEXT NOT NULL,
    -- It has ended, and is not in `usage` yet.
    uncounted BOOLEAN,
    PRIMARY KEY (conversation_id, number)
) CLUSTERED;
CREATE INDEX turns_by_responder ON turns (workspace_id, responder, started_at);
CREATE INDEX turns_uncounted ON turns (workspace_id, uncounted) WHERE uncounted IS NOT NULL;

CREATE TABLE steps (
    conversation_id BYTEA NOT NULL,
    turn BIGINT NOT NULL,
    position BIGINT NOT NULL,
    workspace_id BYTEA NOT NULL,
    kind TEXT NOT NULL,
    tokens BIGINT NOT NULL,
    detail TEXT NOT NULL,
    PRIMARY KEY (conversation_id, turn, position),
    FOREIGN KEY (conversation_id, turn) REFERENCES turns
) CLUSTERED;

-- The passages that a reply rests on.
CREATE TABLE citations (
    conversation_id BYTEA NOT NULL REFERENCES conversations,
    seq BIGINT NOT NULL,
    passage_id BYTEA NOT NULL,
    workspace_id BYTEA NOT NULL,
    PRIMARY KEY (conversation_id, seq, passage_id)
) CLUSTERED;
CREATE INDEX citations_by_passage ON citations (workspace_id, passage_id, conversation_id, seq);

-- Questions that no knowledge answered.
CREATE TABLE gaps (
    id BYTEA PRIMARY KEY,
    workspace_id BYTEA NOT NULL,
    conversation_id BYTEA NOT NULL REFERENCES conversations,
    seq BIGINT NOT NULL,
    agent TEXT NOT NULL,
    question TEXT NOT NULL,
    terms TEXT NOT NULL
);
CREATE INDEX gaps_by_workspace ON gaps (workspace_id, id);
CREATE INDEX gaps_by_conversation ON gaps (conversation_id);

-- Calls to tools that change something, and questions to staff. The lock on its conversation guards a row.
CREATE TABLE reviews (
    id BYTEA PRIMARY KEY,
    workspace_id BYTEA NOT NULL,
    conversation_id BYTEA NOT NULL REFERENCES conversations,
    is_open BOOLEAN NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX reviews_by_workspace ON reviews (workspace_id, is_open, id);
CREATE INDEX reviews_by_conversation ON reviews (conversation_id);

-- What agents remember. One with no contact is about the workspace.
CREATE TABLE facts (
    id BYTEA PRIMARY KEY,
    workspace_id BYTEA NOT NULL REFERENCES workspaces,
    contact_id BYTEA REFERENCES contacts,
    text TEXT NOT NULL,
    author TEXT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX facts_by_contact ON facts (contact_id, workspace_id);

CREATE TABLE schedules (
    id BYTEA PRIMARY KEY,
    workspace_id BYTEA NOT NULL REFERENCES workspaces,
    next_at BIGINT,
    body TEXT NOT NULL
);
CREATE INDEX schedules_due ON schedules (next_at) WHERE next_at IS NOT NULL;

CREATE TABLE schedule_runs (
    id BYTEA PRIMARY KEY,
    workspace_id BYTEA NOT NULL,
    schedule_id BYTEA NOT NULL REFERENCES schedules,
    body TEXT NOT NULL
);
CREATE INDEX schedule_runs_by_schedule ON schedule_runs (schedule_id, id);

-- One row per part of a reply. Only the first unfinished part of a conversation has a due time.
CREATE TABLE outbox (
    conversation_id BYTEA NOT NULL,
    seq BIGINT NOT NULL,
    part BIGINT NOT NULL,
    workspace_id BYTEA NOT NULL,
    channel_id BYTEA NOT NULL,
    address TEXT NOT NULL,
    context TEXT,
    body TEXT NOT NULL,
    automated BOOLEAN NOT NULL,
    retry_until BIGINT NOT NULL,
    delivery TEXT NOT NULL,
    due_at BIGINT,
    node_id BYTEA,
    -- Raised with each claim, so it is the fencing number too.
    attempts BIGINT NOT NULL,
    tried_at BIGINT,
    platform_id TEXT,
    error TEXT,
    -- When an unconfirmed send calls a person.
    confirm_by BIGINT,
    PRIMARY KEY (conversation_id, seq, part),
    FOREIGN KEY (conversation_id, seq) REFERENCES messages
) CLUSTERED;
CREATE INDEX outbox_due ON outbox (conversation_id) WHERE due_at IS NOT NULL;
CREATE INDEX outbox_unconfirmed ON outbox (confirm_by) WHERE confirm_by IS NOT NULL;
CREATE INDEX outbox_by_platform_id ON outbox (channel_id, platform_id) WHERE platform_id IS NOT NULL;

-- Durable work other than turns and sends. A job that is done is deleted.
CREATE TABLE jobs (
    id BYTEA PRIMARY KEY,
    workspace_id BYTEA NOT NULL REFERENCES workspaces,
    task TEXT NOT NULL,
    due_at BIGINT NOT NULL,
    node_id BYTEA,
    -- Raised with each claim, so it is the fencing number too.
    attempts BIGINT NOT NULL
) CLUSTERED;
CREATE INDEX jobs_due ON jobs (workspace_id, due_at);

-- What happened on a channel and is not in `usage` yet.
CREATE TABLE tallies (
    id BYTEA PRIMARY KEY,
    workspace_id BYTEA NOT NULL,
    channel TEXT NOT NULL,
    day BIGINT NOT NULL,
    counts TEXT NOT NULL
) CLUSTERED;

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
    PRIMARY KEY (workspace_id, day, responder, channel, agent, model, is_specialist)
) CLUSTERED;

-- How much of its cap a workspace has used. Its lock lets one transaction at a time count usage.
CREATE TABLE standings (
    workspace_id BYTEA PRIMARY KEY REFERENCES workspaces,
    -- The month's first day.
    month BIGINT NOT NULL,
    percent BIGINT NOT NULL
) CLUSTERED;
