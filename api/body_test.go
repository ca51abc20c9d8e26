package api

import (
	"crypto/rand"
	"encoding/json"
	"reflect"
	"testing"

	"github.com/stretchr/testify/require"
)

// fill gives every field a value, so that one which a conversion forgets shows.
func fill(v reflect.Value) {
	switch v.Kind() {
	case reflect.Struct:
		for _, field := range v.Fields() {
			fill(field)
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(v.Elem())
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(v.Index(0))
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("key"), reflect.Zero(v.Type().Elem()))
	case reflect.Bool:
		v.SetBool(true)
	case reflect.String:
		v.SetString(rand.Text())
	default:
		v.Set(reflect.ValueOf(1).Convert(v.Type()))
	}
}

func requireSameJSON(t *testing.T, want, got any) {
	t.Helper()
	wanted, err := json.Marshal(want)
	require.NoError(t, err)
	made, err := json.Marshal(got)
	require.NoError(t, err)
	require.JSONEq(t, string(wanted), string(made))
}

func TestEveryFieldOfARequestIsStored(t *testing.T) {
	var all struct {
		Run         RunRequest
		Campaign    CampaignRequest
		Override    OverrideRequest
		Preferences PreferencesRequest
	}
	fill(reflect.ValueOf(&all).Elem())
	// These are about the request itself.
	all.Override.Revision, all.Preferences.Revision, all.Preferences.Discard = nil, nil, nil

	requireSameJSON(t, all.Run, all.Run.value())
	requireSameJSON(t, all.Run, runRequestBody(all.Run.value()))
	requireSameJSON(t, all.Campaign, all.Campaign.value())
	requireSameJSON(t, all.Override, all.Override.value())
	requireSameJSON(t, all.Preferences, all.Preferences.value())
}
