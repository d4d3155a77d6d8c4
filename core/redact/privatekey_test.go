package redact

import (
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTheLastLineOfAKeyIsHidden(t *testing.T) {
	random := rand.NewChaCha8([32]byte{})
	for size := 1; size <= 51; size++ {
		const draws = 200
		shown := 0
		for range draws {
			key := make([]byte, size)
			_, _ = random.Read(key)
			if InMessage(base64.StdEncoding.EncodeToString(key)).String() != Mask {
				shown++
			}
		}
		// A few random letters may read as a word.
		if size >= 16 && shown > draws/100 || size > 6 && shown > draws/4 {
			t.Errorf("%d of %d lines of %d bytes are shown", shown, draws, size)
		}
	}
}

func TestOnlyAMessageIsTakenForTheLastLineOfAKey(t *testing.T) {
	const line = "q1MKE+RZFJgrefT34/uplQ=="
	event := struct{ Message, TraceID string }{line, line}
	Value(&event)
	if event.Message != Mask || event.TraceID != line || Field("log.keyword", line+"\n") != Mask || Field("request_id", line) != line {
		t.Errorf("got %+v", event)
	}
	if got := string(JSON(json.RawMessage(`{"msg":"` + line + `","id":"` + line + `"}`))); got != `{"msg":"[redacted]","id":"`+line+`"}` {
		t.Errorf("got %s", got)
	}
	for message := range strings.SplitSeq("OK|done|Starting|results=|NullPointerException|getUserById2|EC2InstanceReady|/api/v2/Orders|4bf92f3577b34da6|12345678|0xFFFFE0000340|BogoMIPS|====|request "+line, "|") {
		if got := InMessage(message).String(); got != message {
			t.Errorf("%q gives %q", message, got)
		}
	}
}
