// Package fault is the error that a user or an agent gets to see: a stable
// code, what went wrong and how to fix it.
package fault

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/searchops-dev/searchops/core/redact"
)

// Code names a kind of failure. Codes are part of the public contract.
type Code string

// Mistakes in the call or the configuration.
const (
	InvalidParameter     Code = "invalid_parameter"
	ConfigurationInvalid Code = "configuration_invalid"
	SourceNotFound       Code = "source_not_found"
	EndpointNotFound     Code = "endpoint_not_found"
	Unsupported          Code = "unsupported"
)

// Missing or refused credentials.
const (
	CredentialUnavailable Code = "credential_unavailable"
	AuthenticationFailed  Code = "authentication_failed"
	PermissionDenied      Code = "permission_denied"
)

// Failures of a well-formed call.
const (
	FileNotFound     Code = "file_not_found"
	FileUnreadable   Code = "file_unreadable"
	IndexNotFound    Code = "index_not_found"
	FieldNotFound    Code = "field_not_found"
	SnapshotNotFound Code = "snapshot_not_found"
	QueryRejected    Code = "query_rejected"
	RateLimited      Code = "rate_limited"
	RequestTimeout   Code = "request_timeout"
	ConnectionFailed Code = "connection_failed"
	TLSFailed        Code = "tls_failed"
	RedirectDenied   Code = "redirect_denied"
	ResponseTooLarge Code = "response_too_large"
	InvalidJSON      Code = "invalid_json"
	HTTPError        Code = "http_error"
	StorageFailed    Code = "storage_failed"
	SourceFailed     Code = "source_failed"
	Interrupted      Code = "interrupted"
	Internal         Code = "internal"
)

// ExitStatus is the status with which a command that failed this way ends.
func (c Code) ExitStatus() int {
	switch c {
	case InvalidParameter, ConfigurationInvalid, SourceNotFound, EndpointNotFound, Unsupported:
		return 2
	case CredentialUnavailable, AuthenticationFailed, PermissionDenied:
		return 4
	case Interrupted:
		return 130
	default:
		return 1
	}
}

// Error is a failure with its cause and its fix, each in one line.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
	Hint    string `json:"hint"`
	// Position counts, from 1, to the character of a query that is at fault.
	Position int `json:"position,omitempty"`
}

// Envelope is a failure as JSON output shows it, in place of a result.
type Envelope struct {
	Error *Error `json:"error"`
}

// New returns an error whose message names the cause.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid returns the error for a mistake in a call's arguments.
func Invalid(format string, args ...any) *Error { return New(InvalidParameter, format, args...) }

// Echo makes what a caller gave fit to be repeated in a message: redacted, and short.
func Echo(given string) string {
	const maxChars = 80
	short, _ := redact.Shorten(given, maxChars)
	return short
}

// WithHint returns a copy of e that names the fix.
func (e *Error) WithHint(format string, args ...any) *Error {
	return &Error{Code: e.Code, Message: e.Message, Position: e.Position, Hint: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Message }

// From returns the Error inside err, or classifies an error that has none.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	switch {
	case errors.Is(err, context.Canceled):
		return New(Interrupted, "interrupted")
	case errors.Is(err, context.DeadlineExceeded):
		return New(RequestTimeout, "the call ran out of time").WithHint("Narrow the time range or add a filter, then try again.")
	default:
		return New(Internal, "%v", err)
	}
}

// FromPanic describes what a panic was recovered with.
func FromPanic(cause any) *Error {
	return New(Internal, "internal error: %v", cause).WithHint("This is a bug in searchops; please report it with the command that you ran.")
}

// FromFile classifies an error from opening or reading a file.
func FromFile(path string, err error) *Error {
	if errors.Is(err, fs.ErrNotExist) {
		return New(FileNotFound, "there is no file %s", path).WithHint("Check the path; a relative one starts at the current folder.")
	}
	if cause, ok := errors.AsType[*fs.PathError](err); ok {
		err = cause.Err
	}
	return New(FileUnreadable, "cannot read %s: %v", path, err).WithHint("Check that it is a file that you may read.")
}

// Is reports whether err is a failure of this kind.
func Is(err error, code Code) bool { return err != nil && From(err).Code == code }

// Warning says what an answer left out or assumed.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	// Nearest is set for an empty window: the time of an event next to it.
	Nearest time.Time `json:"nearest,omitzero"`
}

// Warn returns a warning; code is a stable snake_case word.
func Warn(code, format string, args ...any) Warning {
	return Warning{Code: code, Message: fmt.Sprintf(format, args...)}
}
