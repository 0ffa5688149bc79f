package document

import (
	"math/rand"
	"reflect"
	"testing"
	"testing/quick"
)

// object is a random JSON object with few distinct keys, so that patches collide often.
type object map[string]any

func (object) Generate(r *rand.Rand, _ int) reflect.Value {
	return reflect.ValueOf(object(randomObject(r, 3)))
}

func randomObject(r *rand.Rand, depth int) map[string]any {
	made := map[string]any{}
	for _, key := range []string{"a", "b"} {
		switch choice := r.Intn(6); {
		case choice == 0:
			made[key] = nil
		case choice == 1:
			made[key] = r.Intn(100)
		case choice < 5 && depth > 0:
			made[key] = randomObject(r, depth-1)
		}
	}
	return made
}

func TestFoldedPatchesActLikeOneAfterAnother(t *testing.T) {
	same := func(file object, patches [4]object) bool {
		base := merge(nil, file)
		stepwise, folded := base, Patch{}
		for _, patch := range patches {
			stepwise, folded = merge(stepwise, patch), folded.Then(Patch{patch})
		}
		return reflect.DeepEqual(Document{root: base}.With(folded).root, stepwise)
	}
	if err := quick.Check(same, &quick.Config{MaxCount: 2000, Rand: rand.New(rand.NewSource(1))}); err != nil {
		t.Error(err)
	}
}
