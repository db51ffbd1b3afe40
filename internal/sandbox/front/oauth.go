package front

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"dspgen/internal/space"
)

// Canary is in every secret and token of the server, so that a test can look for leaks.
const Canary = "CANARY"

const (
	clientID     = "sb-stand-in"
	clientSecret = Canary + "-client-secret"
	refreshToken = Canary + "-refresh-token"
)

// ClientSecrets is a secrets file for a login by client credentials.
func (s *Server) ClientSecrets() []byte { return s.secrets(map[string]string{}) }

// UserSecrets is a secrets file as after a login in the browser, which every version of the CLI takes.
func (s *Server) UserSecrets() []byte {
	return s.secrets(map[string]string{"refresh_token": refreshToken})
}

// Both URLs are always given: the CLI would derive others from the host's name.
func (s *Server) secrets(file map[string]string) []byte {
	file["client_id"], file["client_secret"] = clientID, clientSecret
	file["authorization_url"], file["token_url"] = s.URL+"/oauth/authorize", s.URL+"/oauth/token"
	text, _ := json.Marshal(file)
	return text
}

// ExpireTokens makes all access tokens invalid.
func (s *Server) ExpireTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.tokens)
}

func (s *Server) authorized(r *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tokens[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
}

type grant struct {
	AccessToken  string `json:"access_token"`
	RefreshToken string `json:"refresh_token,omitempty"`
	ExpiresIn    int    `json:"expires_in"`
}

func (s *Server) token(r *http.Request, request Request, _ space.Space) (any, error) {
	form, _ := url.ParseQuery(string(request.Body))
	granted := grant{AccessToken: Canary + "-access-" + rand.Text(), RefreshToken: form.Get("refresh_token"), ExpiresIn: 3600}
	if id, secret, _ := r.BasicAuth(); id != clientID || secret != clientSecret {
		return nil, &space.Error{Kind: space.NotLoggedIn, Reason: "bad credentials"}
	}
	if form.Get("grant_type") != "client_credentials" && granted.RefreshToken != refreshToken {
		return nil, &space.Error{Kind: space.Rejected, Code: "invalid_grant", Reason: "the refresh token is not valid"}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tokens[granted.AccessToken] = true
	return granted, nil
}
