package mcpserver

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/searchops-dev/searchops/core/session"
)

// New goes once its caller uses Serve.
func New(s *session.Session, version string) (*mcp.Server, error) { return NewServer(s, version), nil }

// Draining goes once its caller uses Serve.
func Draining(t *mcp.IOTransport) mcp.Transport { return newStdio(t.Reader, t.Writer) }
