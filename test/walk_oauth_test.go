package test

import (
	"net/http"
	"net/url"
	"strings"
)

func init() {
	featureGuards = append(featureGuards, func(p private) map[string]guard {
		client := p.owner.Do(http.MethodPost, "/api/oauth/register", in{"redirect_uris": []string{"http://localhost/back"}}).Get("client_id").Str
		query := url.Values{
			"response_type": {"code"}, "client_id": {client}, "code_challenge_method": {"S256"}, "code_challenge": {strings.Repeat("a", 43)},
		}.Encode()
		return map[string]guard{
			"oauth.review": open(in{"query": query}),
			"oauth.decide": owned(in{"query": query, "approve": true, "agent": p.owner.Assistant}),
		}
	})
}
