"""Names for generated tables, and headings in five languages."""

_NAMES = """
Silva,Kowalski,Nguyen,Okoro,Haddad,Larsen,Tanaka,Rossi,Dubois,Meyer,Ivanov,Murphy,Cohen,Singh,Park,Garcia,\
Jones,Virtanen,Yilmaz,Horvat,Mensah,Chen,Lopez,Berg,Popescu,Nagy,Weber,Khan,Evans,Sato,Reyes,Bauer,Olsen,\
Diaz,Ito,Moss,Pratt,Quinn,Roth,Shaw
Arles,Bergen,Cork,Delft,Essen,Faro,Gent,Hull,Izmir,Jena,Kiel,Lodz,Metz,Nice,Oulu,Pisa,Quito,Riga,Split,\
Turku,Ulm,Vigo,Wels,York,Zug,Bari,Graz,Linz,Porto,Brno
Price,Quality,Design,Speed,Service,Comfort,Safety,Brand,Size,Colour,Warranty,Battery
Pizza,Sushi,Tacos,Curry,Pad Thai,Falafel,Ramen,Paella,Burger,Salad,Pho,Dim sum
Register claim,Examine,Check file,Decide,Restart,Pay out,Reject claim,Notify,Archive,Escalate,Assign,Wait,\
Resolve,Close,Reopen
/,/shop,/shop/a,/shop/b,/cart,/pay,/help,/about,/search,/login,/blog,/faq,/account,/deals,/jobs
1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
A,B,C,D,E,F,G,H,I,J,K,L,M,N,O
"""
SURNAMES, TOWNS, FEATURES, DISHES, *ALPHABETS = (line.split(",") for line in _NAMES.strip().split("\n"))

# For each role: English, with several wordings; French; Spanish; Polish; Japanese.
_HEADINGS = """
trial: Race|Grand Prix|Event|Heat|Race Name|Contest;Course;Carrera;Wyścig;大会
date: Date|Race date|Held on;Date;Fecha;Data;日付
season: Season|Year;Saison;Temporada;Sezon;年度
round: Round;Manche;Ronda;Runda;節
item: Driver|Athlete|Name|Runner|Horse|Entrant|Skier;Pilote;Piloto;Zawodnik;選手
item_id: driverId|athlete_id|Bib;Dossard;Dorsal;Numer;番号
place: Position|Pos|Rank|Place|Finish|Result|Pl;Classement;Puesto;Lokata;着順
team: Team|Club|Constructor;Équipe;Equipo;Drużyna;所属
country: Nat|Country;Pays;País;Kraj;国
number: No|Car|Number;Numéro;Número;Nr;車番
age: Age;Âge;Edad;Wiek;年齢
sex: Sex|Gender;Sexe;Sexo;Płeć;性別
kilos: Weight;Poids;Peso;Waga;体重
laps: Laps;Tours;Vueltas;Okrążenia;周回
time: Time|Finish time;Temps;Tiempo;Czas;タイム
gap: Gap|Behind;Écart;Diferencia;Strata;差
best_lap: Fastest Lap;Meilleur tour;Vuelta rápida;Okrążenie;最速
points: Points|Pts;Points;Puntos;Punkty;得点
prize: Prize|Earnings;Gains;Premio;Nagroda;賞金
odds: Odds;Cote;Cuota;Kurs;オッズ
grid: Grid|Start|Lane|Draw;Grille;Parrilla;Tor;枠
status: Status;Statut;Estado;Status;状態
weather: Weather;Météo;Clima;Pogoda;天気
row: id|resultId|#;ID;Id;Lp;行
constant: Series|Source;Source;Fuente;Źródło;種別
stamp: Timestamp|Submitted|time:timestamp|created_at;Horodateur;Marca temporal;Sygnatura czasowa;日時
email: Email;Courriel;Correo;Adres;メール
seconds: Duration (in seconds);Durée;Duración;Trwanie;秒数
progress: Progress;Avancement;Progreso;Postęp;進捗
done: Finished;Terminé;Terminado;Ukończone;完了
rating: Satisfaction|How likely are you to return?;Satisfaction;Satisfacción;Zadowolenie;満足度
ease: Ease of use;Facilité;Facilidad;Łatwość;簡単さ
children: Children;Enfants;Hijos;Dzieci;子供
latitude: Latitude;Latitude;Latitud;Szerokość;緯度
remark: Comments;Remarques;Comentarios;Uwagi;備考
usual: Usual order;Habituel;Habitual;Zwykle;普段
region: Region;Région;Región;Województwo;地域
choice: Choice {}|Rank {}|Preference {}|#{};Choix {};Opción {};Wybór {};第{}希望
case: Case ID|case:concept:name|session_id|Ticket|order_id|Patient|visitId;Dossier;Expediente;Sprawa;案件
symbol: Activity|concept:name|event_type|page|Task|Status;Activité;Actividad;Czynność;活動
resource: Resource|org:resource|Agent|Clerk;Ressource;Recurso;Pracownik;担当
cost: Cost|amount;Coût;Coste;Koszt;費用
office: Department|org:group;Service;Departamento;Dział;部署
priority: Priority|Product;Priorité;Prioridad;Priorytet;優先度
lifecycle: lifecycle:transition;Transition;Transición;Etap;遷移
end: End time;Fin;Fin;Koniec;終了
step: Step|seq|event_no;Étape;Paso;Krok;手順
minutes: Duration;Durée;Duración;Trwanie;所要
day: Date;Jour;Fecha;Dzień;日
clock: Time;Heure;Hora;Godzina;時刻
month: Month {}|t{}|Wave {}|V{};Mois {};Mes {};Miesiąc {};{}月目
path: path|Journey;Parcours;Recorrido;Ścieżka;経路
slot: Slot|Position|Shift;Créneau;Turno;Zmiana;枠
loss: Loss|Cost|delay;Perte;Pérdida;Strata;損失
"""
HEADINGS = {
    role: [language.split("|") for language in words.split(";")]
    for role, words in (line.split(": ", 1) for line in _HEADINGS.strip().split("\n"))
}
