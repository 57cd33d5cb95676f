-- What a timed grant for this request would name, as [kind, value] pairs. JSON's null where none is offered.
ALTER TABLE approvals ADD COLUMN subjects TEXT NOT NULL DEFAULT 'null';
-- The calls of a batch, and which of them the owner unticked.
ALTER TABLE approvals ADD COLUMN steps TEXT NOT NULL DEFAULT '[]';
ALTER TABLE approvals ADD COLUMN skipped TEXT NOT NULL DEFAULT '[]';
-- Things for the owner to weigh that are no part of the target, such as an unknown recipient.
ALTER TABLE approvals ADD COLUMN advice TEXT NOT NULL DEFAULT '[]';

CREATE TABLE rules (
    id TEXT PRIMARY KEY,
    agent_id INTEGER NOT NULL REFERENCES agents,
    action TEXT NOT NULL,
    subjects TEXT NOT NULL,
    expires_at REAL NOT NULL,
    approval_id TEXT,
    created_at REAL NOT NULL,
    -- That of the request with which a timed grant was given.
    tier TEXT
);
CREATE INDEX rules_by_agent ON rules (agent_id, action);

CREATE TABLE undoable (
    id TEXT NOT NULL UNIQUE,
    agent_id INTEGER NOT NULL REFERENCES agents,
    -- The action that made the change, and its row in the audit log.
    action TEXT NOT NULL,
    audit_id INTEGER,
    -- The declared inverse that takes it back, in the owner's words and as a call.
    what TEXT NOT NULL,
    inverse TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('kept', 'undoing', 'undone')),
    created_at REAL NOT NULL,
    size INTEGER NOT NULL,
    arguments BLOB NOT NULL
);
CREATE INDEX undoable_by_agent ON undoable (agent_id, created_at, size);

-- Questions from a command to the running server, which alone has the workers.
CREATE TABLE errands (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kind TEXT NOT NULL,
    question TEXT NOT NULL,
    start_by REAL NOT NULL,
    taken INTEGER NOT NULL DEFAULT 0,
    answer TEXT
);

-- For telling the owner that the agent itself put a recipient in Contacts.
CREATE INDEX audit_contacts ON audit (agent_id, ts) WHERE tool = 'apple_contacts';
