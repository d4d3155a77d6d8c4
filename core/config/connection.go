package config

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/credential"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/safehttp"
)

// The values of auth.
const (
	AuthNone         = "none"
	AuthBasic        = "basic"
	AuthBearer       = "bearer"
	AuthAPIKey       = "api-key"
	AuthAPIKeyHeader = "api-key-header"
	AuthSigV4        = "sigv4"
)

// Connection holds the keys that log sources and world sources share.
type Connection struct {
	Auth            string   `toml:"auth,omitempty"`
	Username        string   `toml:"username,omitempty"`
	UsernameRef     string   `toml:"username_ref,omitempty"`
	PasswordRef     string   `toml:"password_ref,omitempty"`
	PasswordCommand []string `toml:"password_command,omitempty"`
	TokenRef        string   `toml:"token_ref,omitempty"`
	TokenCommand    []string `toml:"token_command,omitempty"`
	Header          string   `toml:"header,omitempty"`
	AWSService      string   `toml:"aws_service,omitempty"`
	AWSRegion       string   `toml:"aws_region,omitempty"`
	AWSProfile      string   `toml:"aws_profile,omitempty"`

	CAFile            string        `toml:"ca_file,omitempty"`
	CertFile          string        `toml:"cert_file,omitempty"`
	KeyFile           string        `toml:"key_file,omitempty"`
	TLSServerName     string        `toml:"tls_server_name,omitempty"`
	Proxy             string        `toml:"proxy,omitempty"`
	AllowInsecureHTTP bool          `toml:"allow_insecure_http,omitempty"`
	Timeout           time.Duration `toml:"timeout,omitzero"`
	MaxResponseBytes  int64         `toml:"max_response_bytes,omitzero"`

	auth    safehttp.Auth
	secrets []*credential.Secret
}

// Options returns the settings of a client for a URL of this source.
func (c *Connection) Options(url string) safehttp.Options {
	return safehttp.Options{
		BaseURL: url, AllowInsecureHTTP: c.AllowInsecureHTTP, Timeout: c.Timeout, MaxBytes: c.MaxResponseBytes,
		Proxy: c.Proxy, CAFile: c.CAFile, CertFile: c.CertFile, KeyFile: c.KeyFile, ServerName: c.TLSServerName, Auth: c.auth,
	}
}

// Secrets lists what a login needs, with the password or token last: nothing for none and sigv4.
func (c *Connection) Secrets() []*credential.Secret { return c.secrets }

// CredentialState is "none" where no secret is needed, "aws" where the AWS SDK
// finds it, else "configured" or "missing". It runs no command.
func (c *Connection) CredentialState() string {
	for _, secret := range c.secrets {
		if secret.Origin() == "" {
			return "missing"
		}
	}
	switch {
	case c.Auth == AuthSigV4:
		return "aws"
	case len(c.secrets) == 0:
		return "none"
	}
	return "configured"
}

// owner is what a connection's defaults depend on.
type owner struct {
	name, urlKey, url string
	// prefix starts its default references, and keyKind follows it for an API key.
	prefix, keyKind string
	timeout         bounds[time.Duration]
	bytes           bounds[int64]
}

func (c *Connection) settle(o owner, config *Config, check *checker) {
	c.AllowInsecureHTTP = c.AllowInsecureHTTP || config.AllowInsecureHTTP
	if o.url == "" {
		check.refuse(o.urlKey, "is missing", `Add `+o.urlKey+` = "https://…".`)
	}
	_, err := safehttp.ParseBase(o.url, c.AllowInsecureHTTP)
	check.passes(o.urlKey, err)
	if c.Proxy != "" {
		_, err := safehttp.ParseProxy(c.Proxy)
		check.passes("proxy", err)
	}
	if c.TLSServerName != "" {
		_, err := safehttp.ParseServerName(c.TLSServerName, o.url)
		check.passes("tls_server_name", err)
	}
	if c.KeyFile != "" && c.CertFile == "" {
		check.refuse("key_file", "is set without cert_file", "Add the certificate that belongs to the key.")
	}
	for key, path := range map[string]*string{"ca_file": &c.CAFile, "cert_file": &c.CertFile, "key_file": &c.KeyFile} {
		if strings.Contains(*path, "-----BEGIN") {
			check.refuse(key, "holds PEM text", "Put that in a file, and give the file's path.")
		}
		*path = absolute(*path, filepath.Dir(config.Path))
	}
	o.timeout.settle(check, "timeout", &c.Timeout)
	o.bytes.settle(check, "max_response_bytes", &c.MaxResponseBytes)
	c.settleAuth(o, config, check)
}

func (c *Connection) settleAuth(o owner, config *Config, check *checker) {
	secret := func(key string, ref *string, kind string, command []string) *credential.Secret {
		switch {
		case len(command) > 0:
			if *ref != "" {
				check.refuse(key+"_command", "is set together with "+key+"_ref", "Keep one of the two.")
			}
			if strings.Contains(command[0], "/") {
				command[0] = absolute(command[0], filepath.Dir(config.Path))
			}
		case *ref == "":
			*ref = credential.DefaultRef(o.prefix+"_"+kind, o.name)
			check.claim(key+"_ref", *ref)
		default:
			check.passes(key+"_ref", credential.CheckRef(*ref))
		}
		c.secrets = append(c.secrets, &credential.Secret{Store: config.Credentials(), Ref: *ref, Command: command})
		return c.secrets[len(c.secrets)-1]
	}
	c.Auth = cmp.Or(c.Auth, c.impliedAuth())
	check.oneOf("auth", c.Auth, AuthNone, AuthBasic, AuthBearer, AuthAPIKey, AuthAPIKeyHeader, AuthSigV4)
	switch c.Auth {
	case AuthBasic:
		basic := safehttp.Basic{Username: c.Username}
		if strings.Contains(c.Username, ":") {
			check.refuse("username", "holds a colon", "Give the name alone; the password comes from password_ref.")
		} else if c.Username == "" {
			basic.UsernameRef = secret("username", &c.UsernameRef, "USERNAME", nil)
		}
		basic.Password = secret("password", &c.PasswordRef, "PASSWORD", c.PasswordCommand)
		c.auth = basic
	case AuthBearer:
		c.auth = safehttp.Bearer(secret("token", &c.TokenRef, "TOKEN", c.TokenCommand))
	case AuthAPIKey:
		c.auth = safehttp.APIKey(secret("token", &c.TokenRef, o.keyKind, c.TokenCommand))
	case AuthAPIKeyHeader:
		if c.Header = cmp.Or(c.Header, "X-API-Key"); !identifier(c.Header, "_-") {
			check.refuse("header", "is not the name of a header", "Give the name alone, such as X-API-Key; the value comes from token_ref.")
		}
		c.auth = safehttp.Token{Header: c.Header, Secret: secret("token", &c.TokenRef, o.keyKind, c.TokenCommand)}
	case AuthSigV4:
		c.signFor(o.url)
		check.oneOf("aws_service", c.AWSService, awsServices...)
	}
}

// impliedAuth is the kind of login that the other keys describe.
func (c *Connection) impliedAuth() string {
	switch {
	case c.Username+c.UsernameRef+c.PasswordRef != "" || len(c.PasswordCommand) > 0:
		return AuthBasic
	case c.Header != "":
		return AuthAPIKeyHeader
	case c.TokenRef != "" || len(c.TokenCommand) > 0:
		return AuthBearer
	case c.AWSService+c.AWSRegion+c.AWSProfile != "":
		return AuthSigV4
	}
	return AuthNone
}

var awsServices = []string{"es", "aoss", "execute-api"}

// signFor sets up SigV4, with the region and the service that the host names unless they are given.
func (c *Connection) signFor(url string) {
	host := c.TLSServerName
	if base, err := safehttp.ParseBase(url, true); err == nil && host == "" {
		host = base.Host
	}
	region, service := safehttp.AmazonHost(host)
	c.AWSRegion, c.AWSService = cmp.Or(c.AWSRegion, region), cmp.Or(c.AWSService, service, "es")
	c.auth = &safehttp.SigV4{Service: c.AWSService, Region: c.AWSRegion, Profile: c.AWSProfile}
}

// Access is what may be said beside --url. It holds no secret.
type Access struct {
	// Auth is none, basic, bearer, api-key or sigv4. If empty, it follows from which variables are set.
	Auth                  string
	CAFile, TLSServerName string
}

// connection takes a login from SEARCHOPS_TOKEN, or SEARCHOPS_USERNAME and
// SEARCHOPS_PASSWORD, and from AWS only when asked to: a stored secret never
// goes to a URL that was not configured.
func (a Access) connection(url string) (Connection, error) {
	c := Connection{Auth: a.Auth, CAFile: a.CAFile, TLSServerName: a.TLSServerName, Timeout: logTimeout.preset, MaxResponseBytes: logBytes.preset}
	username, password, token := &credential.Secret{Ref: "SEARCHOPS_USERNAME"}, &credential.Secret{Ref: "SEARCHOPS_PASSWORD"}, &credential.Secret{Ref: "SEARCHOPS_TOKEN"}
	switch {
	case c.Auth != "":
	case strings.HasPrefix(os.Getenv(token.Ref), "ApiKey "):
		c.Auth = AuthAPIKey
	case os.Getenv(token.Ref) != "":
		c.Auth = AuthBearer
	case os.Getenv(username.Ref)+os.Getenv(password.Ref) != "":
		c.Auth = AuthBasic
	default:
		c.Auth = AuthNone
	}
	switch c.Auth {
	case AuthNone:
	case AuthBasic:
		c.auth, c.secrets = safehttp.Basic{UsernameRef: username, Password: password}, []*credential.Secret{username, password}
	case AuthBearer:
		c.auth, c.secrets = safehttp.Bearer(token), []*credential.Secret{token}
	case AuthAPIKey:
		c.auth, c.secrets = safehttp.APIKey(token), []*credential.Secret{token}
	case AuthSigV4:
		c.signFor(url)
	default:
		return c, fault.Invalid("--auth has an unknown value").WithHint("Use one of: none, basic, bearer, api-key, sigv4. The secret itself goes in SEARCHOPS_TOKEN or SEARCHOPS_PASSWORD.")
	}
	return c, nil
}

// claim refuses a default reference that two sources would share by accident,
// as a-b and a_b would: one's secret would be sent to the other.
func (c *checker) claim(key, ref string) {
	root := c.root()
	if other, taken := root.derived[ref]; taken {
		c.refuse(key, "defaults to "+ref+", as it does for "+other, "Set "+key+" on one of them.")
	}
	if root.derived == nil {
		root.derived = map[string]string{}
	}
	root.derived[ref] = c.table.String()
}
