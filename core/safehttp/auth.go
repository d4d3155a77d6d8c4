package safehttp

import (
	"encoding/base64"
	"net/http"
	"strings"

	"github.com/searchops-dev/searchops/core/credential"
	"github.com/searchops-dev/searchops/core/redact"
)

// Auth puts credentials on each request, looking them up at that moment.
type Auth interface {
	authorize(request *http.Request, body []byte) error
	// refused is told of a 401 or a 403, and reports whether the request may now succeed with new credentials.
	refused(request *http.Request, response *Response) (renewed bool)
	// describe names what to check when a login fails.
	describe() string
}

// Basic is HTTP basic authentication. UsernameRef counts when Username is empty.
type Basic struct {
	Username              string
	UsernameRef, Password *credential.Secret
}

func (b Basic) authorize(request *http.Request, _ []byte) error {
	password, err := b.Password.Value(request.Context())
	if err == nil && b.Username == "" {
		b.Username, err = b.UsernameRef.Unregistered(request.Context())
	}
	if err != nil {
		return err
	}
	redact.Register(b.Username + ":" + password)
	request.SetBasicAuth(b.Username, password)
	return nil
}

func (b Basic) refused(_ *http.Request, response *Response) bool { return forget(b.Password, response) }

// forget has the next request look the secret up again, if it was the secret that failed.
func forget(secret *credential.Secret, response *Response) bool {
	if response.Status == http.StatusUnauthorized {
		secret.Forget()
	}
	return false
}

func (b Basic) describe() string { return "the user name, and the password in " + b.Password.Name() }

// Token sends a secret in a header, after Scheme if there is one.
type Token struct {
	Header, Scheme string
	Secret         *credential.Secret
}

// Bearer sends "Authorization: Bearer TOKEN".
func Bearer(secret *credential.Secret) Token { return Token{"Authorization", "Bearer", secret} }

// APIKey sends "Authorization: ApiKey KEY", and encodes a key given as id:key.
func APIKey(secret *credential.Secret) Token { return Token{"Authorization", "ApiKey", secret} }

func (t Token) authorize(request *http.Request, _ []byte) error {
	value, err := t.Secret.Value(request.Context())
	if err != nil {
		return err
	}
	// Tokens are often copied with their scheme or a stray space.
	value = strings.TrimPrefix(strings.TrimSpace(value), t.Scheme+" ")
	redact.Register(value)
	if _, key, pair := strings.Cut(value, ":"); pair && t.Scheme == "ApiKey" {
		redact.Register(key)
		value = base64.StdEncoding.EncodeToString([]byte(value))
	}
	request.Header.Set(t.Header, strings.TrimSpace(t.Scheme+" "+value))
	return nil
}

func (t Token) refused(_ *http.Request, response *Response) bool { return forget(t.Secret, response) }

func (t Token) describe() string { return "the token in " + t.Secret.Name() + "; it may have expired" }
