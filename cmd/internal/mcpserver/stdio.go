package mcpserver

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// maxLine is far above any call whose arguments are within their bounds.
	maxLine = 4 << 20
	// drainLimit bounds the wait for the next answer that nobody may be left to read.
	drainLimit = 30 * time.Second
)

// stdio carries one JSON-RPC message, or one batch, on each line. It stands in for
// the SDK's transport, which ends the session at a line that it cannot read, and
// drops the answers to a script that has piped in its requests and closed the input.
type stdio struct {
	in       io.Reader
	incoming chan jsonrpc.Message
	// readErr is set before incoming is closed.
	readErr  error
	answered chan struct{}
	closed   chan struct{}
	closing  sync.Once

	mu  sync.Mutex
	out io.Writer
	// open holds the calls that have no answer yet.
	open map[jsonrpc.ID]*reply
}

// reply collects the answers to one line.
type reply struct {
	isBatch bool
	answers []json.RawMessage
	missing int
}

func newStdio(in io.Reader, out io.Writer) *stdio {
	return &stdio{
		in: in, out: out, open: map[jsonrpc.ID]*reply{},
		incoming: make(chan jsonrpc.Message), answered: make(chan struct{}, 1), closed: make(chan struct{}),
	}
}

// Connect starts reading. A read cannot be interrupted, so it has a goroutine of its own.
func (s *stdio) Connect(context.Context) (mcp.Connection, error) {
	go func() {
		defer close(s.incoming)
		if s.readErr = s.readLines(); errors.Is(s.readErr, io.EOF) {
			s.awaitAnswers()
		}
	}()
	return s, nil
}

func (s *stdio) readLines() error {
	lines := bufio.NewReaderSize(s.in, maxLine)
	for {
		line, err := lines.ReadSlice('\n')
		for errors.Is(err, bufio.ErrBufferFull) {
			line = []byte("too long") // which is no JSON
			_, err = lines.ReadSlice('\n')
		}
		messages, writeErr := s.accept(bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF"))))
		for _, message := range messages {
			select {
			case s.incoming <- message:
			case <-s.closed:
				return io.EOF
			}
		}
		if err != nil || writeErr != nil {
			return cmp.Or(writeErr, err)
		}
	}
}

// accept gives the valid messages of a line, and answers the others.
func (s *stdio) accept(line []byte) (messages []jsonrpc.Message, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := new(reply)
	items := []json.RawMessage{bytes.Clone(line)}
	switch {
	case len(line) == 0:
		return nil, nil
	case !json.Valid(line):
		items, r.answers = nil, []json.RawMessage{refusal(nil, jsonrpc.CodeParseError, "Parse error: send one JSON-RPC message on each line, of at most 4 MiB")}
	case line[0] == '[':
		var batch []json.RawMessage
		if r.isBatch = json.Unmarshal(line, &batch) == nil && len(batch) > 0; r.isBatch {
			items = batch
		}
	}
	for _, item := range items {
		message, refused := s.decode(item)
		if refused != nil {
			r.answers = append(r.answers, refused)
			continue
		}
		// A subscription is answered only when it ends.
		if call, ok := message.(*jsonrpc.Request); ok && call.IsCall() && !strings.HasPrefix(call.Method, "subscriptions/") {
			s.open[call.ID] = r
			r.missing++
		}
		messages = append(messages, message)
	}
	return messages, s.send(r)
}

// decode gives a message, or else the error to answer it with.
func (s *stdio) decode(item json.RawMessage) (_ jsonrpc.Message, refused json.RawMessage) {
	var members struct {
		ID            any
		Result, Error json.RawMessage
	}
	decoder := json.NewDecoder(bytes.NewReader(item))
	decoder.UseNumber()
	_ = decoder.Decode(&members) // what is no object has no id
	message, err := jsonrpc.DecodeMessage(item)
	call, isRequest := message.(*jsonrpc.Request)
	switch {
	case err != nil, !isRequest && members.Result == nil && members.Error == nil:
		return nil, refusal(members.ID, jsonrpc.CodeInvalidRequest, `Invalid Request: send an object with "jsonrpc":"2.0", a method, and a string or a number as its id`)
	case isRequest && s.open[call.ID] != nil:
		// With its id, this would pass for the answer to the first call.
		return nil, refusal(nil, jsonrpc.CodeInvalidRequest, "Invalid Request: a call with this id is still running")
	}
	return message, nil
}

// refusal is an error response. The protocol wants null for an id that could not be read.
func refusal(id any, code int64, message string) json.RawMessage {
	switch id.(type) {
	case string, json.Number:
	default:
		id = nil
	}
	encoded, _ := json.Marshal(map[string]any{"jsonrpc": "2.0", "id": id, "error": jsonrpc.Error{Code: code, Message: message}}) // these always encode
	return encoded
}

// send writes a reply once it is whole. The caller holds mu.
func (s *stdio) send(r *reply) error {
	if r.missing > 0 || len(r.answers) == 0 {
		return nil
	}
	line := []byte(r.answers[0])
	if r.isBatch {
		line, _ = json.Marshal(r.answers) // each is valid JSON
	}
	_, err := s.out.Write(append(line, '\n'))
	return err
}

// awaitAnswers lets the calls that came before the end of the input finish.
func (s *stdio) awaitAnswers() {
	for {
		s.mu.Lock()
		open := len(s.open)
		s.mu.Unlock()
		if open == 0 {
			return
		}
		select {
		case <-s.answered:
		case <-s.closed:
			return
		case <-time.After(drainLimit):
			return
		}
	}
}

func (s *stdio) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-s.incoming:
		if !ok {
			return nil, s.readErr
		}
		return message, nil
	case <-s.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *stdio) Write(_ context.Context, message jsonrpc.Message) error {
	encoded, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	r := new(reply)
	if response, ok := message.(*jsonrpc.Response); ok && s.open[response.ID] != nil {
		r = s.open[response.ID]
		r.missing--
		delete(s.open, response.ID)
		select {
		case s.answered <- struct{}{}:
		default:
		}
	}
	r.answers = append(r.answers, encoded)
	return s.send(r)
}

func (s *stdio) Close() error {
	s.closing.Do(func() { close(s.closed) })
	return nil
}

func (*stdio) SessionID() string { return "" }
