package spans

import (
	"strings"

	"github.com/buger/jsonparser"
)

// written holds the parts of one span as JSON text, strings without their quotes.
type written struct {
	text [parts][]byte
	// rank is that of the field each part came from; see slot.
	rank [parts]uint8
}

// slot says what a field holds. Of two fields for one part the higher rank is kept.
type slot struct {
	part part
	rank uint8
	// nested is set when other slots have this path as a prefix.
	nested bool
}

// slots indexes the layout by path.
func (l *Layout) slots() map[string]slot {
	const ownRank, attributeRank = 200, 100
	index := map[string]slot{}
	add := func(path string, p part, rank int) {
		if s := index[path]; s.part == noPart {
			index[path] = slot{p, uint8(rank), s.nested}
		}
		for dot := range len(path) {
			if path[dot] == '.' {
				s := index[path[:dot]]
				s.nested = true
				index[path[:dot]] = s
			}
		}
	}
	for p, paths := range l.fields {
		for i, path := range paths {
			add(path, p, ownRank-i)
		}
	}
	for p, names := range attributeNames {
		for i, attribute := range names {
			for _, prefix := range l.attributes {
				add(prefix+attribute, p, attributeRank-i)
				add(prefix+strings.ReplaceAll(attribute, ".", "@"), p, attributeRank-i)
			}
		}
	}
	return index
}

// readObject takes the parts that an object holds. The object's own path is d.path[:prefix].
func (d *Decoder) readObject(object []byte, prefix int, into *written) error {
	return jsonparser.ObjectEach(object, func(key, value []byte, t jsonparser.ValueType, _ int) error {
		return d.readField(prefix, key, value, t, into)
	})
}

func (d *Decoder) readField(prefix int, key, value []byte, t jsonparser.ValueType, into *written) error {
	d.path = append(d.path[:prefix], key...)
	s := d.slots[string(d.path)]
	switch {
	case s.nested && t == jsonparser.Object:
		d.path = append(d.path, '.')
		return d.readObject(value, len(d.path), into)
	case s.nested && t == jsonparser.Array:
		d.path = append(d.path, '.')
		return d.readList(value, len(d.path), into)
	case t == jsonparser.Null, t == jsonparser.Object, t == jsonparser.Array && s.part != references:
	case s.rank > into.rank[s.part] && (len(value) > 0 || s.part == errorTag):
		into.text[s.part], into.rank[s.part] = value, s.rank
	}
	return nil
}

// readList reads an array of objects. One of the form {"key": K, "value": V},
// as OTLP and Jaeger write attributes, stands for a field named K.
func (d *Decoder) readList(list []byte, prefix int, into *written) error {
	return eachObject(list, func(object []byte) error {
		key, _, _, err := jsonparser.Get(object, "key")
		if err != nil {
			return d.readObject(object, prefix, into)
		}
		if d.path = append(d.path[:prefix], key...); d.slots[string(d.path)].part == noPart {
			return nil
		}
		value, t, _, _ := jsonparser.Get(object, "value")
		if t != jsonparser.Object {
			return d.readField(prefix, key, value, t, into)
		}
		// OTLP wraps the value once more, under the name of its type.
		return jsonparser.ObjectEach(value, func(_, value []byte, t jsonparser.ValueType, _ int) error {
			return d.readField(prefix, key, value, t, into)
		})
	})
}

// eachObject visits the objects of an array, and of the arrays in it, until one fails.
func eachObject(list []byte, visit func(object []byte) error) error {
	return eachObjectWithin(list, 2, visit)
}

func eachObjectWithin(list []byte, depth int, visit func(object []byte) error) (err error) {
	_, malformed := jsonparser.ArrayEach(list, func(value []byte, t jsonparser.ValueType, _ int, _ error) {
		switch {
		case err != nil:
		case t == jsonparser.Object:
			err = visit(value)
		case t == jsonparser.Array && depth > 1:
			err = eachObjectWithin(value, depth-1, visit)
		}
	})
	if err != nil {
		return err
	}
	return malformed
}

// eachObjectOf visits the objects of the array under a key, if there is one.
func eachObjectOf(object []byte, key string, visit func(object []byte) error) error {
	list, t, _, _ := jsonparser.Get(object, key)
	if t != jsonparser.Array {
		return nil
	}
	return eachObject(list, visit)
}
