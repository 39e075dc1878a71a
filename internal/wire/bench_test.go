package wire

import (
	"strings"
	"testing"
)

func BenchmarkScan(b *testing.B) {
	for name, text := range map[string]string{
		"small": "hello", "1MiB text": strings.Repeat(`some lines of text\n`, 1<<20/20), "1MiB base64": strings.Repeat("QUJD", 1<<18),
	} {
		line := []byte(`{"jsonrpc":"2.0","result":{"content":[{"type":"text","text":"` + text + `"}]},"id":1}`)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(line)))
			b.ReportAllocs()
			for b.Loop() {
				if _, ok := Scan(line); !ok {
					b.Fatal("not JSON")
				}
			}
		})
	}
}
