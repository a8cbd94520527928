package mcpserver

import (
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"time"

	"atrium/internal/edge/httpapi"
	"atrium/internal/org/oauth"
)

const (
	resourceMetadataPath = "/.well-known/oauth-protected-resource"
	// consentPath is a screen of the web UI.
	consentPath  = "/oauth/authorize"
	registerPath = "/api/oauth/register"
	tokenPath    = "/api/oauth/token"
	revokePath   = "/api/oauth/revoke"
	maxOAuthBody = 16 << 10
)

var grantTypes = []string{"authorization_code", "refresh_token"}

func (e *Endpoint) oauthMounts() []httpapi.Mount {
	document := func(path, summary string, body fields) httpapi.Mount {
		return httpapi.Mount{Method: "GET", Path: path, Summary: summary, Public: true, Handler: func(w http.ResponseWriter, _ *http.Request) {
			httpapi.Reply(w, http.StatusOK, body)
		}}
	}
	resource := func(id string) fields {
		return fields{"resource": id, "resource_name": "Atrium", "authorization_servers": []string{e.PublicURL}, "bearer_methods_supported": []string{"header"}}
	}
	return []httpapi.Mount{
		document(resourceMetadataPath+oauth.ResourcePath, "Learn where an MCP client signs in", resource(e.PublicURL+oauth.ResourcePath)),
		document(resourceMetadataPath, "Learn where an MCP client signs in", resource(e.PublicURL)),
		document("/.well-known/oauth-authorization-server", "Learn how an MCP client signs in", fields{
			"issuer": e.PublicURL, "authorization_endpoint": e.PublicURL + consentPath, "token_endpoint": e.PublicURL + tokenPath,
			"registration_endpoint": e.PublicURL + registerPath, "revocation_endpoint": e.PublicURL + revokePath,
			"response_types_supported": []string{"code"}, "grant_types_supported": grantTypes, "code_challenge_methods_supported": []string{"S256"},
			"token_endpoint_auth_methods_supported": []string{"none"}, "revocation_endpoint_auth_methods_supported": []string{"none"},
			"client_id_metadata_document_supported": true, "authorization_response_iss_parameter_supported": true,
		}),
		oauthPost(registerPath, "Register an MCP client", http.StatusCreated, e.register),
		oauthPost(tokenPath, "Trade a code or a refresh token for tokens", http.StatusOK, withForm(func(r *http.Request, form url.Values) (any, error) {
			return e.OAuth.Exchange(r.Context(), form)
		})),
		oauthPost(revokePath, "End an MCP client's sign-in", http.StatusOK, withForm(func(r *http.Request, form url.Values) (any, error) {
			return fields{}, e.OAuth.Revoke(r.Context(), form.Get("token"))
		})),
	}
}

type oauthHandler func(r *http.Request, body []byte) (any, error)

func oauthPost(path, summary string, status int, handle oauthHandler) httpapi.Mount {
	return httpapi.Mount{Method: "POST", Path: path, Summary: summary, Public: true, Handler: func(w http.ResponseWriter, r *http.Request) {
		var answer any
		body, err := httpapi.ReadBody(w, r, maxOAuthBody)
		if err == nil {
			answer, err = handle(r, body)
		}
		switch refused, ok := errors.AsType[*oauth.Error](err); {
		case ok:
			httpapi.Reply(w, http.StatusBadRequest, refused)
		case err != nil:
			httpapi.Refuse(w, err)
		default:
			httpapi.Reply(w, status, answer)
		}
	}}
}

func withForm(handle func(*http.Request, url.Values) (any, error)) oauthHandler {
	return func(r *http.Request, body []byte) (any, error) {
		form, err := url.ParseQuery(string(body))
		if err != nil {
			return nil, &oauth.Error{Code: "invalid_request", Description: "the body must be application/x-www-form-urlencoded"}
		}
		// Some libraries send even a public client's id as a user name.
		if user, _, sent := r.BasicAuth(); sent && !form.Has("client_id") {
			id, _ := url.QueryUnescape(user) // A malformed one matches no client.
			form.Set("client_id", id)
		}
		return handle(r, form)
	}
}

func (e *Endpoint) register(_ *http.Request, body []byte) (any, error) {
	var asked oauth.Client
	if err := json.Unmarshal(body, &asked); err != nil {
		return nil, &oauth.Error{Code: "invalid_client_metadata", Description: "the body must be a JSON object with redirect_uris"}
	}
	c, err := e.OAuth.Register(asked)
	return fields{
		"client_id": c.ID, "client_id_issued_at": time.Now().Unix(), "client_name": c.Name, "redirect_uris": c.RedirectURIs,
		"token_endpoint_auth_method": "none", "grant_types": grantTypes, "response_types": []string{"code"},
	}, err
}
