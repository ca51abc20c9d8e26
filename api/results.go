package api

func (s *server) addResults() {}
