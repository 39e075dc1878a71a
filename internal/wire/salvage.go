package wire

import "bytes"

// Salvage splits a Broken line into the messages that it holds and the text
// around them, such as a banner printed with no line end. Any other line, and
// one that holds no message, comes back as it is.
func (l Line) Salvage() []Line {
	if l.Fault != Broken {
		return []Line{l}
	}
	var pieces []Line
	text := []byte(l.Raw)
	noiseUpTo := func(end int) {
		if !isBlank(text[:end]) {
			pieces = append(pieces, Line{Packet: Packet{Raw: text[:end]}, Fault: Noise})
		}
	}
	// A failed attempt may scan the whole line, so a long line gets few.
	attempts := 8 + (16<<20)/len(text)
	for at := 0; attempts > 0; {
		next := bytes.IndexByte(text[at:], '{')
		if next < 0 {
			break
		}
		if at += next; next > 0 && text[at-1] == '[' { // perhaps a batch
			at--
		}
		packet, ok := scanPrefix(text[at:])
		end := at + len(packet.Raw)
		switch {
		case !ok:
			at, attempts = at+1, attempts-1
		case !packet.holdsProtocol() || isNested(text[end:]):
			at = end
		default:
			noiseUpTo(at)
			pieces = append(pieces, Line{Packet: packet, Glued: true})
			text, at = text[end:], 0
		}
	}
	if len(pieces) == 0 {
		return []Line{l}
	}
	noiseUpTo(len(text))
	return pieces
}

// isNested reports whether the value before rest lay inside another. It is
// then a tool's data that looks like a message, and must not become one.
func isNested(rest []byte) bool {
	rest = bytes.TrimLeft(rest, " \t")
	return len(rest) > 0 && bytes.IndexByte([]byte(",}]"), rest[0]) >= 0
}
