package op

import (
	"bytes"
	"encoding/json"
)

// Encode gives the bytes of a result as every interface hands them out: one
// line of JSON, in which no terminal control stands unescaped.
func Encode(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	return escapeC1(out.Bytes()), nil
}

// escapeC1 escapes U+0080 to U+009F, which JSON allows raw and some terminals obey.
func escapeC1(text []byte) []byte {
	if bytes.IndexByte(text, 0xc2) < 0 {
		return text
	}
	const hex = "0123456789abcdef"
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == 0xc2 && i+1 < len(text) && text[i+1] < 0xa0 {
			i++
			out = append(out, '\\', 'u', '0', '0', hex[text[i]>>4], hex[text[i]&15])
		} else {
			out = append(out, text[i])
		}
	}
	return out
}
