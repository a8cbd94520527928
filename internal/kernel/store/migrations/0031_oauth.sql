-- +goose Up
-- One row is one consent. Its code and each refresh token after it are id.secret,
-- and only the hashes of the two parts are kept.
CREATE TABLE oauth_grants (
    id            TEXT PRIMARY KEY,
    secret        TEXT NOT NULL,
    client_id     TEXT NOT NULL,
    client_name   TEXT NOT NULL,
    redirect_uri  TEXT NOT NULL,
    challenge     TEXT NOT NULL,
    person_id     TEXT NOT NULL,
    agent_id      TEXT NOT NULL,
    -- '' until the code has been redeemed.
    credential_id TEXT NOT NULL,
    expires_at    BIGINT NOT NULL
);
CREATE INDEX oauth_grants_by_expiry ON oauth_grants (expires_at);
