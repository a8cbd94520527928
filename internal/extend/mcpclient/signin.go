package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"atrium/internal/extend/connection"
	"atrium/internal/kernel/action"
	"atrium/internal/kernel/fault"
	"atrium/internal/kernel/store"
)

// Metadata describes Atrium to authorization servers. Those that can fetch it need no registration.
type Metadata struct {
	ClientID      string   `json:"client_id"`
	Name          string   `json:"client_name"`
	RedirectURIs  []string `json:"redirect_uris"`
	GrantTypes    []string `json:"grant_types"`
	ResponseTypes []string `json:"response_types"`
	AuthMethod    string   `json:"token_endpoint_auth_method"`
}

// Metadata is the document to serve at /client-metadata.json.
func (c *Client) Metadata() Metadata {
	return Metadata{
		ClientID: c.PublicURL + "/client-metadata.json", Name: "Atrium", RedirectURIs: []string{c.Connections.CallbackURL()},
		GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"}, AuthMethod: "none",
	}
}

type signingIn struct {
	action.ByID
	Register bool `json:"register,omitempty" doc:"Register anew with the authorization server: for one that cannot reach Atrium's public URL, or has forgotten it."`

	conn   connection.Connection
	client connection.OAuthClient
}

// discover finds out where a server's people sign in, and as which client.
func (c *Client) discover(ctx context.Context, _ *action.Call, in *signingIn) error {
	srv, err := c.server(ctx, in.ID)
	if err != nil {
		return err
	}
	if in.conn, err = c.Connections.Get(ctx, srv.ConnectionID); err != nil || in.conn.Auth.V.Type != connection.OAuth2 {
		return fault.New(fault.Conflict, "the MCP server %s does not use OAuth", srv.Name)
	}
	if in.client, err = c.oauthClient(ctx, srv, in.conn, in.Register); err != nil {
		return fault.New(fault.Unavailable, "the sign-in to %s cannot start: %.1000s", srv.Name, c.scrub(ctx, srv, err.Error()))
	}
	return nil
}

func (c *Client) oauthClient(ctx context.Context, srv server, conn connection.Connection, register bool) (client connection.OAuthClient, err error) {
	web, asked := c.Connections.Unsigned(conn), bearerChallenge(srv.Challenge)
	protected, err := protectedResource(ctx, web, srv.URL, asked["resource_metadata"])
	if err != nil {
		return client, err
	}
	issuer, err := auth.GetAuthServerMetadata(ctx, protected.AuthorizationServers[0], web)
	switch {
	case err != nil:
		return client, err
	case issuer == nil:
		return client, fmt.Errorf("%s publishes no OAuth metadata; if the server takes a token, give that instead", protected.AuthorizationServers[0])
	case !slices.Contains(issuer.CodeChallengeMethodsSupported, "S256"):
		return client, fmt.Errorf("%s does not support PKCE", issuer.Issuer)
	}
	secret, last, err := c.Connections.OAuthState(ctx, conn)
	if err != nil {
		return client, err
	}
	// Credentials belong to the authorization server that issued them.
	known, given := last != nil && last.Issuer == issuer.Issuer, conn.Auth.V
	switch {
	case given.ClientID != "" && last != nil && !known:
		return client, fmt.Errorf("it has moved from %s to %s, so enter a client that is registered there", last.Issuer, issuer.Issuer)
	case given.ClientID != "":
		client = connection.OAuthClient{ID: given.ClientID, Secret: secret, Style: styleOf(preferredMethod(issuer))}
	case known && !register:
		client = *last
	case issuer.ClientIDMetadataDocumentSupported && strings.HasPrefix(c.PublicURL, "https:") && !register:
		client = connection.OAuthClient{ID: c.Metadata().ClientID}
	default:
		if client, err = c.register(ctx, web, issuer); err != nil {
			return client, err
		}
	}
	client.AuthURL, client.TokenURL, client.Resource = issuer.AuthorizationEndpoint, issuer.TokenEndpoint, protected.Resource
	client.Issuer, client.NamesIssuer = issuer.Issuer, issuer.AuthorizationResponseIssParameterSupported

	scopes := slices.Concat(given.Scopes, strings.Fields(asked["scope"]))
	if len(scopes) == 0 {
		scopes = protected.ScopesSupported
	}
	if known {
		scopes = append(scopes, last.Scopes...) // Asking for more must not give up what we have.
	}
	if slices.Contains(issuer.ScopesSupported, "offline_access") {
		scopes = append(scopes, "offline_access")
	}
	client.Scopes = slices.Compact(slices.Sorted(slices.Values(scopes)))
	return client, nil
}

func bearerChallenge(header string) map[string]string {
	challenges, _ := oauthex.ParseWWWAuthenticate([]string{header}) // Without one, the well-known addresses are tried.
	for _, challenge := range challenges {
		if challenge.Scheme == "bearer" {
			return challenge.Params
		}
	}
	return nil
}

// protectedResource reads the metadata (RFC 9728) that is about this very server.
func protectedResource(ctx context.Context, web *http.Client, address, named string) (*oauthex.ProtectedResourceMetadata, error) {
	u, err := url.Parse(address)
	if err != nil {
		return nil, err
	}
	root := u.Scheme + "://" + u.Host
	wellKnown := root + "/.well-known/oauth-protected-resource"
	places := []string{wellKnown + strings.TrimSuffix(u.EscapedPath(), "/"), wellKnown}
	if named != "" {
		places = []string{named}
	}
	var first error
	for _, place := range slices.Compact(places) {
		for _, resource := range slices.Compact([]string{address, root + u.EscapedPath(), root, root + "/"}) {
			found, err := oauthex.GetProtectedResourceMetadata(ctx, place, resource, web)
			if err == nil && len(found.AuthorizationServers) > 0 {
				return found, nil
			}
			first = cmp.Or(first, err, errors.New("it names no authorization server"))
		}
	}
	if named != "" {
		return nil, first
	}
	// Under the revision 2025-03-26, a server is its own authorization server.
	return &oauthex.ProtectedResourceMetadata{Resource: address, AuthorizationServers: []string{root}}, nil
}

func (c *Client) register(ctx context.Context, web *http.Client, issuer *oauthex.AuthServerMeta) (connection.OAuthClient, error) {
	if issuer.RegistrationEndpoint == "" {
		return connection.OAuthClient{}, fmt.Errorf("%s takes no registration: register %s there as a redirect URI, and enter the client's id and secret",
			issuer.Issuer, c.Connections.CallbackURL())
	}
	ours, kind := c.Metadata(), "native"
	if strings.HasPrefix(c.PublicURL, "https:") {
		kind = "web"
	}
	method := preferredMethod(issuer)
	registered, err := oauthex.RegisterClient(ctx, issuer.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
		ClientName: ours.Name, RedirectURIs: ours.RedirectURIs, GrantTypes: ours.GrantTypes, ResponseTypes: ours.ResponseTypes,
		TokenEndpointAuthMethod: method, ApplicationType: kind,
	}, web)
	if err != nil {
		return connection.OAuthClient{}, err
	}
	client := connection.OAuthClient{ID: registered.ClientID, Secret: registered.ClientSecret}
	if method = cmp.Or(registered.TokenEndpointAuthMethod, method); method == "none" {
		client.Secret = ""
	}
	client.Style = styleOf(method)
	return client, nil
}

func preferredMethod(issuer *oauthex.AuthServerMeta) string {
	for _, method := range []string{"client_secret_basic", "client_secret_post", "none"} {
		if slices.Contains(issuer.TokenEndpointAuthMethodsSupported, method) {
			return method
		}
	}
	return "client_secret_basic"
}

func styleOf(method string) oauth2.AuthStyle {
	if method == "client_secret_basic" {
		return oauth2.AuthStyleInHeader
	}
	return oauth2.AuthStyleInParams
}

// afterSignIn lists a server's tools before the admin is back in front of them.
func (c *Client) afterSignIn(ctx context.Context, connectionID string) {
	if id, err := store.Get[string](ctx, c.db, "SELECT id FROM mcp_servers WHERE connection_id = ?", connectionID); err == nil {
		_ = c.restart(ctx, id) // Its status says how that went.
	}
}
