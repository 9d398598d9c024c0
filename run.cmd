@rem The same as ./run, for Windows.
@py -3 "%~dp0bootstrap.py" %*
