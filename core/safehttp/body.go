package safehttp

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/gzip"
)

var errTooLarge = errors.New("too large")

// readBody inflates and reads at most limit bytes. With an error it returns
// what it had read.
func readBody(response *http.Response, limit int64) ([]byte, error) {
	var body bytes.Buffer
	reader := io.Reader(response.Body)
	switch {
	case strings.EqualFold(response.Header.Get("Content-Encoding"), "gzip") && response.ContentLength != 0:
		inflated, err := gzip.NewReader(reader)
		if err != nil {
			return nil, err
		}
		reader = inflated
	case response.ContentLength > limit:
		return nil, errTooLarge
	case response.ContentLength > 0:
		body.Grow(int(response.ContentLength) + bytes.MinRead)
	}
	n, err := body.ReadFrom(io.LimitReader(reader, limit+1))
	if n > limit {
		err = errTooLarge
	}
	return body.Bytes(), err
}

// markup reports whether a body is HTML or XML.
func markup(body []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(body, "\uFEFF \t\r\n"), []byte("<"))
}
