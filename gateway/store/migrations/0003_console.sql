CREATE TABLE passkeys (
    -- The credential's id, in base64url.
    id TEXT PRIMARY KEY,
    host TEXT NOT NULL,
    name TEXT NOT NULL,
    public_key BLOB NOT NULL,
    sign_count INTEGER NOT NULL,
    created_at REAL NOT NULL,
    last_used_at REAL
);

ALTER TABLE console_sessions ADD COLUMN passkey_id TEXT;

CREATE TABLE push_subscriptions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    endpoint TEXT NOT NULL UNIQUE,
    public_key BLOB NOT NULL,
    auth BLOB NOT NULL,
    -- The address of the console that subscribed, where its notifications must lead.
    origin TEXT NOT NULL,
    name TEXT NOT NULL,
    created_at REAL NOT NULL,
    -- Why the latest push failed, if it did.
    problem TEXT
);

-- Counts of audit rows, added up after the fact so that writing a row costs nothing more.
CREATE TABLE tallies (
    day TEXT NOT NULL,
    agent_id INTEGER NOT NULL,
    token_id TEXT NOT NULL,
    calls INTEGER NOT NULL,
    refusals INTEGER NOT NULL,
    approved INTEGER NOT NULL,
    denied INTEGER NOT NULL,
    -- The latest audit row that is counted here.
    last_id INTEGER NOT NULL,
    last_ts REAL NOT NULL,
    PRIMARY KEY (day, agent_id, token_id)
) WITHOUT ROWID;
CREATE INDEX tallies_by_token ON tallies (agent_id, token_id, approved, denied) WHERE approved OR denied;
CREATE INDEX tallies_by_row ON tallies (last_id);

-- A call that succeeds is in none of these.
CREATE INDEX audit_notable ON audit (result) WHERE result != 'ok' AND result != 'running';
CREATE INDEX audit_notable_by_agent ON audit (agent_id, result) WHERE result != 'ok' AND result != 'running';
CREATE INDEX audit_by_owner ON audit (tool) WHERE token_id IS NULL;
CREATE INDEX audit_bursts ON audit (ts, agent_id, times) WHERE times > 1;

-- Calls that can bring an agent text written by others.
CREATE INDEX audit_outside ON audit (agent_id, tool, ts)
    WHERE tool IN ('apple_mail', 'apple_messages', 'apple_safari', 'apple_chrome');
