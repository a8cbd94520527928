-- +goose Up
CREATE TABLE requests (
    id         TEXT PRIMARY KEY REFERENCES resources (id),
    agent_id   TEXT NOT NULL REFERENCES principals (id),
    person_id  TEXT NOT NULL REFERENCES principals (id),
    -- The request during which it was sent, or ''.
    outer_id   TEXT NOT NULL,
    place_id   TEXT NOT NULL,
    -- The sender's chain, and what the specialist's conversation is told.
    sender     TEXT NOT NULL,
    message    TEXT NOT NULL,
    status     TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    ended_at   BIGINT
);
CREATE INDEX requests_by_person ON requests (person_id, id);
CREATE INDEX requests_by_agent ON requests (agent_id, id);
CREATE INDEX requests_by_outer ON requests (outer_id);

CREATE TABLE request_shares (
    request_id  TEXT NOT NULL REFERENCES requests (id),
    resource_id TEXT NOT NULL REFERENCES resources (id),
    role        TEXT NOT NULL,
    PRIMARY KEY (request_id, resource_id)
);

-- Every entry has the sources of its request's message.
CREATE TABLE request_entries (
    id         TEXT PRIMARY KEY,
    request_id TEXT NOT NULL REFERENCES requests (id),
    seq        INTEGER NOT NULL,
    kind       TEXT NOT NULL,
    text       TEXT NOT NULL,
    options    TEXT NOT NULL,
    run_id     TEXT NOT NULL,
    at         BIGINT NOT NULL,
    UNIQUE (request_id, seq)
);
