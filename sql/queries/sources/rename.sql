ALTER DATABASE {{ old }} SET ALIAS TO {{ new }}
