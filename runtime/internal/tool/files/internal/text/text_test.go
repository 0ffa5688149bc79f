package text

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

// An edit leaves the rest of a file alone only if any bytes survive decoding.
func TestDecodeThenEncodeKeepsEveryByte(t *testing.T) {
	pieces := []string{"a", "\r\n", "é", "日本", "😀"}
	for seed := range uint64(5000) {
		random := rand.New(rand.NewPCG(seed, 3))
		data := []byte([]string{"a", "\ufeffa"}[random.IntN(2)])
		for range random.IntN(12) {
			if random.IntN(3) == 0 {
				data = append(data, byte(random.UintN(256)))
			} else {
				data = append(data, pieces[random.IntN(len(pieces))]...)
			}
		}
		decoded, encoding := Decode(data)
		if again, err := encoding.Encode(decoded); err != nil || !bytes.Equal(again, data) {
			t.Fatalf("seed %d: %q came back as %q: %v", seed, data, again, err)
		}
	}
}
