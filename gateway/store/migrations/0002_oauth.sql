CREATE TABLE oauth_clients (
    id TEXT PRIMARY KEY,
    -- What the client says of itself, as JSON.
    metadata TEXT NOT NULL,
    secret_hash BLOB,
    -- Set for a client that the owner created, whose secret stands for this agent.
    agent_id INTEGER REFERENCES agents,
    -- Whether the owner has ever let it in. Until then it is a stranger's row, and can be dropped.
    allowed INTEGER NOT NULL DEFAULT 0,
    created_at REAL NOT NULL
);
CREATE INDEX oauth_strangers ON oauth_clients (created_at) WHERE NOT allowed;

-- A client's request to be let in, from the consent page or the device grant.
CREATE TABLE oauth_pairings (
    id TEXT PRIMARY KEY,
    code TEXT NOT NULL UNIQUE,
    -- A hash of the device code, or of the browser's cookie and the request. Only its holder gets the answer.
    holder BLOB NOT NULL,
    client_id TEXT NOT NULL,
    client_name TEXT NOT NULL,
    requested TEXT NOT NULL,
    -- Where and how the browser is sent back, as JSON. Null in the device grant.
    callback TEXT,
    status TEXT NOT NULL CHECK (status IN ('waiting', 'allowed', 'denied', 'sent', 'spent')),
    agent_id INTEGER REFERENCES agents,
    authorization_hash BLOB UNIQUE,
    polled_at REAL NOT NULL DEFAULT 0,
    expires_at REAL NOT NULL
);
CREATE INDEX oauth_pairings_by_holder ON oauth_pairings (holder);
CREATE INDEX oauth_pairings_by_expiry ON oauth_pairings (expires_at);

-- What one consent led to. It has its pairing's id.
CREATE TABLE oauth_connections (
    id TEXT PRIMARY KEY,
    -- A hash of the half that all its refresh tokens share.
    hash BLOB NOT NULL UNIQUE,
    client_id TEXT NOT NULL REFERENCES oauth_clients,
    agent_id INTEGER NOT NULL REFERENCES agents,
    requested TEXT NOT NULL,
    refreshed_at REAL NOT NULL
);

CREATE TABLE oauth_refresh_tokens (
    hash BLOB PRIMARY KEY,
    connection_id TEXT NOT NULL REFERENCES oauth_connections ON DELETE CASCADE,
    rotated_at REAL
) WITHOUT ROWID;
CREATE INDEX oauth_refresh_tokens_by_connection ON oauth_refresh_tokens (connection_id);

-- The ids of signed client assertions, each of which works once.
CREATE TABLE oauth_assertions (
    hash BLOB PRIMARY KEY,
    expires_at REAL NOT NULL
) WITHOUT ROWID;

ALTER TABLE tokens ADD COLUMN client_id TEXT;
ALTER TABLE tokens ADD COLUMN connection_id TEXT REFERENCES oauth_connections ON DELETE CASCADE;
CREATE INDEX tokens_by_connection ON tokens (connection_id);
