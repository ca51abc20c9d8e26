package api

import "net/http"

func (s *server) addRetrieval(*http.ServeMux) {}
