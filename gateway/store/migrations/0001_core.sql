-- Times are seconds since 1970. Secrets are stored only as SHA-256 hashes.

CREATE TABLE state (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

CREATE TABLE agents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL COLLATE NOCASE,
    status TEXT NOT NULL CHECK (status IN ('active', 'paused', 'revoked')),
    grant_json TEXT NOT NULL,
    created_at REAL NOT NULL
);
CREATE UNIQUE INDEX agents_by_live_name ON agents (name) WHERE status != 'revoked';

CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    hash BLOB NOT NULL UNIQUE,
    agent_id INTEGER NOT NULL REFERENCES agents,
    created_at REAL NOT NULL,
    expires_at REAL,
    -- When the token was put on a screen that an agent might capture.
    shown_at REAL,
    first_used_at REAL,
    -- The tiers that an OAuth client has asked for, with spaces between them.
    requested TEXT
);
CREATE INDEX tokens_by_agent ON tokens (agent_id);
CREATE INDEX tokens_shown ON tokens (shown_at) WHERE shown_at IS NOT NULL;

CREATE TABLE approvals (
    id TEXT PRIMARY KEY,
    agent_id INTEGER NOT NULL REFERENCES agents,
    token_id TEXT NOT NULL,
    tool TEXT NOT NULL,
    action TEXT,
    tier TEXT NOT NULL,
    -- What runs: the agent's arguments, with the resolved target pinned.
    arguments TEXT NOT NULL,
    -- A hash of the call as the agent made it, by which an identical call finds this one.
    fingerprint BLOB NOT NULL,
    preview TEXT NOT NULL,
    -- A hash of the preview and the target's state, which must still hold when the request runs.
    seal BLOB NOT NULL,
    repeat_of TEXT,
    status TEXT NOT NULL CHECK (status IN
        ('pending', 'approved', 'running', 'done', 'failed', 'unknown', 'denied', 'expired', 'cancelled')),
    note TEXT NOT NULL DEFAULT '',
    outcome BLOB,
    delivered INTEGER NOT NULL DEFAULT 0,
    created_at REAL NOT NULL,
    expires_at REAL NOT NULL,
    finished_at REAL
);
CREATE INDEX approvals_by_call ON approvals (agent_id, fingerprint, created_at);
CREATE INDEX approvals_open ON approvals (created_at) WHERE finished_at IS NULL;
CREATE INDEX approvals_undecided ON approvals (agent_id) WHERE status IN ('cancelled', 'expired');

CREATE TABLE audit (
    id INTEGER PRIMARY KEY,
    ts REAL NOT NULL,
    agent_id INTEGER,
    token_id TEXT,
    tool TEXT NOT NULL,
    action TEXT,
    tier TEXT,
    result TEXT NOT NULL,
    reason TEXT NOT NULL,
    arguments TEXT,
    duration_ms REAL NOT NULL,
    approval_id TEXT,
    -- The allowances that the call used, as bits. Limits are rebuilt from these after a restart.
    charged INTEGER NOT NULL,
    -- A burst of refusals of one kind is one row.
    times INTEGER NOT NULL DEFAULT 1
);
CREATE INDEX audit_by_agent ON audit (agent_id, ts);
CREATE INDEX audit_running ON audit (id) WHERE result = 'running';

CREATE TABLE sign_in_links (
    hash BLOB PRIMARY KEY,
    origin TEXT NOT NULL,
    expires_at REAL NOT NULL
) WITHOUT ROWID;

CREATE TABLE console_sessions (
    hash BLOB PRIMARY KEY,
    origin TEXT NOT NULL,
    -- When the one-time link that began this session was redeemed.
    link_redeemed_at REAL,
    expires_at REAL NOT NULL
) WITHOUT ROWID;
