include enrolled
